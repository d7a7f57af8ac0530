"""Links that mark themselves when they lead to where the person is."""

from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


def _link(label: str, address: str, *, current: bool) -> str:
    html = '<a href="{}" aria-current="page">{}</a>' if current else '<a href="{}">{}</a>'
    return format_html(html, address, label)


@register.simple_tag(takes_context=True)
def section(context: template.RequestContext, label: str, route: str, also: str = "") -> str:
    """A link in the top bar. It covers the pages below its address and the folders in `also`."""
    slug = context["project"].slug
    root = reverse("home", args=[slug])
    address = reverse(route, args=[slug])
    own = address.removeprefix(root).partition("/")[0]
    here = context.request.path.removeprefix(root).partition("/")[0]
    return _link(label, address, current=here in (own, *also.split()))


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, route: str, *ids: int, also: str = "") -> str:
    """A link under a page's title. It covers its own route, and those that `also` lists."""
    here = context.request.resolver_match
    current = here is not None and here.url_name in (route, *also.split())
    return _link(label, reverse(route, args=[context["project"].slug, *ids]), current=current)
