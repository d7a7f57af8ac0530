"""API tokens, sent as `Authorization: Bearer …`. Only their hashes are stored."""

from django.db.models import QuerySet
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from annotator.accounts.audit import record
from annotator.accounts.models import ApiToken, User, hash_secret, new_secret
from annotator.site.prepared import Blank, Prepared


def create_token(*, user: User, name: str) -> str:
    secret, secret_hash = new_secret()
    user.tokens.create(name=name, secret_hash=secret_hash)
    record("Made an API token", actor=user, subject=user)
    return secret


@Prepared
def _token(secret_hash: Blank) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(secret_hash=secret_hash).select_related("user")


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = _token.first(hash_secret(key))
        if token is None or not token.user.is_active:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        return token.user, token


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
