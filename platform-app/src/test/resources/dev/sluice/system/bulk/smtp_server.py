"""An aiosmtpd server that appends each message to a file as JSON. It refuses `unknown@` for good and `later@` once."""
import email
import email.policy
import json
import sys
import threading

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

port, inbox, password = int(sys.argv[1]), sys.argv[2], sys.argv[3].encode()


class Handler:
    greylisted = set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return "550 5.1.1 No such user"
        if address.startswith("later@") and address not in self.greylisted:
            self.greylisted.add(address)
            return "451 4.7.1 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        seen = {name.lower(): str(value) for name, value in message.items()}
        with open(inbox, "a") as file:
            print(json.dumps({**seen, "recipients": envelope.rcpt_tos, "text": message.get_content()}), file=file)
        return "250 OK"


def check(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == password, handled=False)


Controller(Handler(), hostname="127.0.0.1", port=port, server_hostname="localhost",
           authenticator=check, auth_required=True, auth_require_tls=False).start()
threading.Event().wait()
