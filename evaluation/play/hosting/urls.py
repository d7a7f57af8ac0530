from django.urls import path

from evaluation.play.hosting import api as routes
from evaluation.play.hosting import views

_STOP = "rooms/<int:pk>/games/<int:number>/stop/"
_EXCLUSION = "rooms/<int:pk>/people/<int:number>/exclusion/"

pages = [
    path("rooms/", views.rooms, name="rooms"),
    path("rooms/new/", views.new_room, name="new-room"),
    path("rooms/markdown/", views.markdown, name="room-markdown"),
    path("rooms/<int:pk>/", views.room, name="room"),
    path("rooms/<int:pk>/codes/", views.codes, name="room-codes"),
    path("rooms/<int:pk>/delete/", views.delete, name="room-delete"),
    path("rooms/<int:pk>/people/", views.people, name="room-people"),
    path("rooms/<int:pk>/people.csv", views.people_file, name="room-people-file"),
    path(_STOP, views.stop, name="room-stop"),
    path(_EXCLUSION, views.exclusion, name="room-exclusion"),
]
api = [
    path("rooms/", routes.Rooms.as_view(), name="api-rooms"),
    path("rooms/<int:pk>/", routes.OneRoom.as_view(), name="api-room"),
    path("rooms/<int:pk>/games/", routes.Games.as_view(), name="api-room-games"),
    path("rooms/<int:pk>/people/", routes.People.as_view(), name="api-room-people"),
    path(_STOP, routes.Stop.as_view(), name="api-room-stop"),
    path(_EXCLUSION, routes.Exclusion.as_view(), name="api-room-exclusion"),
]
