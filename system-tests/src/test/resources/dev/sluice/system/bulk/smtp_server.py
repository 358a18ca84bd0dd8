"""An aiosmtpd server that appends each message to a file as JSON.

It refuses `unknown@` for good and `later@` six times, and throttles the first two logins with the right password.
"""
import collections
import email
import email.policy
import io
import json
import sys
import threading

import openpyxl
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

port, inbox, password = int(sys.argv[1]), sys.argv[2], sys.argv[3].encode()


def content_of(part):
    """Of a workbook, its name, its first row and the number of its yellow cells."""
    if not str(part.get_filename()).endswith(".xlsx"):
        return str(part.get_filename() or part.get_content())
    rows = list(openpyxl.load_workbook(io.BytesIO(part.get_content())).active.rows)
    yellow = sum(cell.fill.fill_type == "solid" for row in rows for cell in row)
    return f"{part.get_filename()}: {[cell.value for cell in rows[0]]}, yellow: {yellow}"


class Handler:
    greylisted = collections.Counter()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return "550 5.1.1 No such user"
        if address.startswith("later@") and self.greylisted[address] < 6:
            self.greylisted[address] += 1
            return "451 4.7.1 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        seen = {name.lower(): str(value) for name, value in message.items()}
        parts = {part.get_content_subtype(): content_of(part) for part in message.walk() if not part.is_multipart()}
        with open(inbox, "a") as file:
            print(json.dumps({**seen, **parts, "recipients": envelope.rcpt_tos, "port": session.peer[1]}), file=file)
        return "250 OK"


throttled = [True, True]


def check(server, session, envelope, mechanism, login):
    if login.password == password and throttled and throttled.pop():
        return AuthResult(success=False, handled=False, message="454 4.7.0 Too many login attempts")
    return AuthResult(success=login.password == password, handled=False)


Controller(Handler(), hostname="127.0.0.1", port=port, server_hostname="localhost",
           authenticator=check, auth_required=True, auth_require_tls=False).start()
threading.Event().wait()
