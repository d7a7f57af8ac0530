from django.urls import path

from evaluation.reports.games import views
from evaluation.reports.games.api import ReportedGames, RoomExport, RoomStatistics

pages = [
    path("rooms/<int:pk>/report/", views.report, name="room-report"),
    path("rooms/<int:pk>/report/games/", views.games, name="room-report-games"),
    path("rooms/<int:pk>/exports/<str:file>", views.export, name="room-export"),
]
api = [
    path("rooms/<int:pk>/report/", RoomStatistics.as_view(), name="api-room-report"),
    path("rooms/<int:pk>/report/games/", ReportedGames.as_view(), name="api-room-report-games"),
    path("rooms/<int:pk>/exports/<str:file>", RoomExport.as_view(), name="api-room-export"),
]
