from annotator.discourse import campaign_urls, editor_urls
from annotator.discourse.exports import urls as export_urls

pages = [*editor_urls.pages, *campaign_urls.pages, *export_urls.pages]
api = [*editor_urls.api, *campaign_urls.api, *export_urls.api]
