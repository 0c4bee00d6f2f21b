from django.core.exceptions import ValidationError
from django.db import models

from agents.errors import Refusal
from agents.rails.format import Rail, parse_rail

EXAMPLE = """\
{
  "title": "Check a release",
  "rail": [
    {
      "task_id": 1,
      "task_name": "read_changelog",
      "constraints": ["- You MUST read CHANGELOG.md"],
      "validation": "List the changes that could break a user's set-up.",
      "sign_off": false
    }
  ]
}
"""


class StoredRail(models.Model):
    name = models.SlugField(unique=True)
    definition = models.TextField(
        default=EXAMPLE, help_text='As in a .taskrail.json file. "sign_off": true makes a task wait for a person.'
    )

    class Meta:
        verbose_name = "taskrail"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            self.rail()
        except Refusal as refusal:
            raise ValidationError({"definition": str(refusal)}) from None

    def rail(self) -> Rail:
        return parse_rail(self.definition.encode(), self.name or "This")
