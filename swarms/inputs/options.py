"""Launch choices that features bring. One small form serves the page, the terminal and the API."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from django import forms

from agents.errors import Refusal

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from swarms.inputs.service import Plan
    from swarms.missions.launch import Launch


class LaunchOption(forms.Form):
    """Its field `any_site` is a control on the launch page, `--any-site` in the terminal and a key in the API."""

    name: ClassVar[str]  # its key in `Launch.options`

    def __init__(self, data: Mapping[str, Any] | None, user: "User | None", **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.user = user  # None in the terminal

    def is_offered(self) -> bool:
        """Whether the page shows it."""
        return True

    def apply(self, launch: "Launch") -> "Launch":
        """Called on every preview and launch, so it stores nothing. It may raise `Refusal`.

        It may give targets to a launch that has none.
        """
        chosen = {key: value for key, value in self.cleaned_data.items() if value}
        return replace(launch, options=launch.options | {self.name: chosen}) if chosen else launch

    @classmethod
    def warnings(cls, plan: "Plan") -> Iterable[str]:
        """What the preview should say about this launch."""
        return ()

    @classmethod
    def initial_from(cls, stored: Any) -> dict[str, Any]:
        """The fields' values for running a mission again, from what `apply` left in its options."""
        return dict(stored)


OPTIONS: list[type[LaunchOption]] = []


def register(option: type[LaunchOption]) -> None:
    OPTIONS.append(option)


def option_fields() -> dict[str, forms.Field]:
    return {name: field for option in OPTIONS for name, field in option.base_fields.items()}


def apply_options(launch: "Launch", data: Mapping[str, Any]) -> "Launch":
    if unknown := sorted(data.keys() - option_fields().keys()):
        raise Refusal(f"There is no launch option “{unknown[0]}”. There are: {', '.join(option_fields()) or 'none'}.")
    for option in OPTIONS:
        form = option(data, launch.owner)
        if not form.is_valid():
            raise Refusal(first_error(form))
        launch = form.apply(launch)
    return launch


def first_error(form: forms.BaseForm) -> str:
    name, errors = next(iter(form.errors.items()))
    return f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])
