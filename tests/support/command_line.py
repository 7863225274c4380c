"""Commands run in the test's own process, which spares each one Python's start-up."""

import json
import re

import click
from click.testing import CliRunner

from service.cli import run
from tests.support.client import Member, expect


class CommandLine:
    def __init__(self, data_dir, database_url=None, **variables):
        self.data_dir = data_dir
        self._variables = {
            "ROLLBOOK_DATA_DIR": str(data_dir),
            "ROLLBOOK_DATABASE_URL": database_url,
            "ROLLBOOK_ADMIN_TOKEN": None,
            "ROLLBOOK_PUBLIC_URL": None,
            "ROLLBOOK_TRACEBACK": None,
            **variables,
        }

    def __call__(self, *arguments, status=0, input=None):
        command = click.Command("rollbook", callback=lambda: run([*map(str, arguments)]))
        result = CliRunner(env=self._variables).invoke(command, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, **options):
        """The one line of a command that fails."""
        result = self(*arguments, status=1, **options)
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        assert "ROLLBOOK_TRACEBACK" not in line
        return line


def links_in(text):
    return re.findall(r"http\S+/join/\w+#\w+", text)


def follow(server, link):
    """The member whom an invitation signs in."""
    campaign, code = link.rpartition("/")[2].split("#")
    path = f"/api/v1/campaigns/{campaign}/invitations/redemption"
    admitted = expect(server.http.post(path, json={"code": code}), 201)
    return Member(server, campaign, admitted["token"], admitted["id"])
