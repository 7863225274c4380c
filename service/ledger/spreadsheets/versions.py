"""`If-Match`, for an import or a dry run that does not go through `submit`."""

from service.errors import Stale


def require_version(version: int, if_match: int | None) -> None:
    if if_match not in (None, version):
        raise Stale(
            f"The campaign is at version {version}, not {if_match}.",
            field="If-Match",
            version=version,
        )
