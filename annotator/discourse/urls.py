from annotator.discourse import campaign_urls, editor_urls

pages = [*editor_urls.pages, *campaign_urls.pages]
api = [*editor_urls.api, *campaign_urls.api]
