"""Editing a `SecretField`: text goes in, and never comes back out."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from agents.admin.base import ModelAdmin, ModelForm
from agents.models.secret import Secret


class SecretInput(forms.PasswordInput):
    removable = True

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        hint = "Stored. Leave empty to keep it." if value else ""
        attrs = {"autocomplete": "new-password", "class": "vTextField", "placeholder": hint, **(attrs or {})}
        box = super().render(name, None, attrs, renderer)
        if not (value and self.removable):
            return box
        return format_html('{}<label class="tick"><input type="checkbox" name="{}-clear"> Remove</label>', box, name)

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.get(name, "").strip() or (False if self.removable and f"{name}-clear" in data else "")


class SecretFormField(forms.CharField):
    """Cleans to a new `Secret`, to an empty one to remove it, or to None to keep what is stored."""

    widget = SecretInput

    @sensitive_variables()
    def clean(self, value: Any) -> Secret | None:
        if value is False:
            return Secret()
        return Secret.of(super().clean(value)) or None

    def bound_data(self, data: Any, initial: Any) -> Any:
        return initial

    def has_changed(self, initial: Any, data: Any) -> bool:
        return data is False or bool(data)


class SecretsForm(ModelForm):
    destination_fields: tuple[str, ...] = ()  # those that decide where the secrets are sent

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.secrets = [name for name, field in self.fields.items() if isinstance(field, SecretFormField)]
        for name in self.secrets:
            field = self.fields[name]
            field.widget.removable = not field.required
            field.required = field.required and not self.initial.get(name)

    def clean(self) -> dict[str, Any] | None:
        if set(self.destination_fields) & set(self.changed_data):
            for name in self.secrets:
                if self.initial.get(name) and name not in self.changed_data:
                    self.add_error(name, "The stored one is not sent to a new address. Enter it again, or remove it.")
        return super().clean()

    def ask_again(self) -> None:
        """The page comes back without what was typed, so say so, or the next save would quietly lack it."""
        for name in self.secrets:
            if name in self.changed_data and name not in self.errors:
                self.add_error(name, "Nothing was saved, and this is never sent back to the page. Enter it again.")


class SecretsAdmin(ModelAdmin):
    form = SecretsForm

    @method_decorator([sensitive_post_parameters(), sensitive_variables()])
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changeform_view(request, *args, **kwargs)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["errors"]:
            context["adminform"].form.ask_again()
        return super().render_change_form(request, context, *args, **kwargs)
