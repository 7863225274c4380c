"""Who belongs to a campaign, and the tokens that let them in."""

from projections.campaign import Member, Role, member_key
from projections.events.desk import MemberAdded
from service.ledger.campaigns import Admission, member_id
from service.ledger.ledger import Ledger
from service.ledger.seats import Caller, digest_of, new_token
from service.store import tokens


async def add(ledger: Ledger, caller: Caller, name: str, role: Role) -> Admission:
    token = new_token()
    async with ledger.writing(caller) as writer:
        writer.seat.require_gm("add a member")
        member = Member(member_id(writer.head.version + 1), name, role)
        await writer.note(
            writer.seat.member.id,
            {"type": "add_member", "name": name, "role": role},
            MemberAdded(subject=member_key(member.id), field="", before=None, after=member),
        )
        await tokens.add(writer.connection, caller.campaign, member.id, digest_of(token))
    return Admission(member.id, token)
