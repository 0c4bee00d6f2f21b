"""Keys and passwords, encrypted in the database and in memory until the moment of use."""

import base64
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from django import forms
from django.conf import settings
from django.db import models
from django.db.models.query_utils import DeferredAttribute
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables

from agents.errors import Refusal

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

SEALED = "fernet:"


@dataclass(frozen=True, slots=True)
class Secret:
    """Safe to print or log: only `reveal` gives the text. False when empty."""

    sealed: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self.sealed)

    def __str__(self) -> str:
        return "Stored" if self else "None"

    @classmethod
    @sensitive_variables()
    def of(cls, text: str) -> Self:
        return cls(SEALED + _cipher().encrypt(text.encode()).decode() if text else "")

    def reveal(self) -> str:
        if not self:
            return ""
        from cryptography.fernet import InvalidToken

        try:
            return _cipher().decrypt(self.sealed.removeprefix(SEALED)).decode()
        except InvalidToken:
            raise Refusal(
                "A stored key cannot be decrypted, because Hydra's secret key is not the one that it was saved under. "
                "Give every Hydra process the original secret key, or enter the key again in the admin."
            ) from None


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("hydra.secrets", "", settings.SECRET_KEY, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


class SealOnAssignment(DeferredAttribute):
    def __set__(self, instance: models.Model, value: Secret | str) -> None:
        instance.__dict__[self.field.attname] = self.field.to_python(value)


if TYPE_CHECKING:
    Column = models.Field[Secret | str, Secret]
else:
    Column = models.Field


class SecretField(Column):
    """Assign text, read a `Secret`. Edit it with `agents.admin.secrets.SecretsAdmin`."""

    descriptor_class = SealOnAssignment

    def get_internal_type(self) -> str:
        return "TextField"

    @sensitive_variables()
    def to_python(self, value: Any) -> Secret:
        if isinstance(value, Secret):
            return value
        return Secret(value) if value and value.startswith(SEALED) else Secret.of(value or "")

    def from_db_value(self, value: str | None, *_: Any) -> Secret:
        return Secret(value or "")

    def get_prep_value(self, value: Any) -> str:
        return self.to_python(value).sealed

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        from agents.admin.secrets import SecretFormField

        return super().formfield(*args, **{"form_class": SecretFormField, **kwargs})

    def save_form_data(self, instance: models.Model, data: Secret | None) -> None:
        if data is not None:
            super().save_form_data(instance, data)

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))
