"""`onefold users`."""

from onefold.commands.terminal import out, print_table
from onefold.services import accounts


def add_user(name: str, role: str) -> None:
    out.print(f"user {name}  password {accounts.add(name, role)}", soft_wrap=True)


def remove_user(name: str) -> None:
    accounts.remove(name)
    out.print(f"{name} can no longer log in. Their verdicts are kept.")


def list_users() -> None:
    print_table(("user", "role"), ((name, account["role"]) for name, account in accounts.accounts().items()))
