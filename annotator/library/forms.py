from django import forms

from annotator.formats.splits import SPLITS
from annotator.searching import HOW_TO_SEARCH, LONGEST_QUERY

_SPLITS = [("", "Any"), *((name, name) for name in SPLITS), ("none", "no split"), ("demo", "demo")]
_GRAPHS = [("", "Any"), ("true", "has a graph"), ("false", "has none")]
_ORDERS = [("", "by name"), ("longest", "longest first"), ("shortest", "shortest first")]


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=LONGEST_QUERY,
        widget=forms.SearchInput(
            {"placeholder": "Words, a “phrase” or a name", "title": HOW_TO_SEARCH}
        ),
    )
    split = forms.ChoiceField(required=False, choices=_SPLITS)
    target = forms.CharField(required=False, widget=forms.TextInput({"size": 8, "list": "targets"}))
    shortest = forms.IntegerField(
        label="Messages, from", required=False, min_value=0, max_value=10**6
    )
    longest = forms.IntegerField(label="to", required=False, min_value=0, max_value=10**6)
    graph = forms.NullBooleanField(required=False, widget=forms.Select(choices=_GRAPHS))
    order = forms.ChoiceField(required=False, choices=_ORDERS)
