from annotator.discourse import campaign_urls, editor_urls
from annotator.discourse.exports import urls as exports
from annotator.discourse.training import urls as training

pages = [*editor_urls.pages, *campaign_urls.pages, *exports.pages, *training.pages]
api = [*editor_urls.api, *campaign_urls.api, *exports.api, *training.api]
