"""Every route of a project, found from the URL configuration, so that a new one cannot be missed."""

import re

from django.urls import URLResolver, get_resolver


def _walk(patterns, prefix=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from _walk(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield f"/{prefix}{entry.pattern}", entry.callback


def all_routes():
    return list(_walk(get_resolver().url_patterns))


def route_names():
    return {name for name in get_resolver().reverse_dict if isinstance(name, str)}


def project_routes():
    """(pattern, the least role that it admits)."""
    routes = [(pattern, view) for pattern, view in all_routes() if "<slug:project>" in pattern]
    return [(pattern, getattr(view, "cls", view).role) for pattern, view in routes]


def fill(pattern, project, number):
    address = re.sub(r"<int:\w+>", str(number), pattern.replace("<slug:project>", project.slug))
    return re.sub(r"<[^>]+>", "json", address)


def project_addresses(project, ids):
    return sorted({fill(pattern, project, number) for pattern, _ in project_routes() for number in ids})
