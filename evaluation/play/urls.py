from evaluation.play.hosting import urls as hosting
from evaluation.play.live import urls as live
from evaluation.play.lobby import urls as lobby

pages = [*hosting.pages, *lobby.pages, *live.pages]
api = [*hosting.api, *lobby.api, *live.api]
