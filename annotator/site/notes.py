"""Showing a request's notes. A page has them as messages, and `renderers.py` adds them to JSON."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest, HttpResponse

from annotator.notes import taking_notes


class NotesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        def show(text: str) -> None:
            # A form and the preview that it leads to both read the file.
            waiting = Message(messages.WARNING, text) in messages.get_messages(request)
            if not waiting and not request.path_info.startswith("/api/"):
                messages.warning(request, text)

        with taking_notes(show):
            return self._get_response(request)
