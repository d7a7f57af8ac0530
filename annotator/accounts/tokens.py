"""API tokens, sent as `Authorization: Bearer …`. Only their hashes are stored."""

from django.db.models import QuerySet
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from annotator.accounts.audit import record
from annotator.accounts.models import ApiToken, Project, User, hash_secret, new_secret
from annotator.errors import UserError
from annotator.site.prepared import Blank, Prepared
from annotator.wording import counted


def create_token(*, user: User, name: str) -> str:
    if user.is_guest:
        raise UserError("Someone who came by a crowd link cannot have an API token.")
    secret, secret_hash = new_secret()
    user.tokens.create(name=name, secret_hash=secret_hash)
    record("Made an API token", actor=user, subject=user)
    return secret


def revoke_tokens(user: User) -> None:
    number = user.tokens.all().delete()[1].get(ApiToken._meta.label, 0)
    if number:
        record(f"Revoked {counted(number, 'API token')}", actor=user, subject=user)


def shut_out(*, user: User, project: Project) -> None:
    """The tokens of someone who has left a project never open it again. They open the others."""
    if not user.memberships.exists():
        user.tokens.all().delete()
    for token in user.tokens.all():
        token.shut_out_of.add(project)


@Prepared
def _shut_out(token: Blank, project: Blank) -> QuerySet[ApiToken, tuple[int]]:
    return ApiToken.objects.filter(pk=token, shut_out_of=project).values_list("pk")


def is_shut_out(token: ApiToken, project: Project) -> bool:
    return _shut_out.first(token.pk, project.pk) is not None


@Prepared
def _token(secret_hash: Blank) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(secret_hash=secret_hash).select_related("user")


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = _token.first(hash_secret(key))
        if token is None or not token.user.is_active or token.user.is_guest:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        return token.user, token


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
