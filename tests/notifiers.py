"""A notifier such as a user would write."""

from pathlib import Path

from airflow.sdk import BaseNotifier


class ToFile(BaseNotifier):
    template_fields = ("text",)

    def __init__(self, path, text="{{ onefold.subject }}: {{ onefold.message }}"):
        super().__init__()
        self.path, self.text = path, text

    def notify(self, context):
        with Path(self.path).open("a") as file:
            print(self.text, file=file)
