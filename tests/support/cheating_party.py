"""A party's process, in which the last party flips bits in every message of the step named in its argument."""

import sys

import _tampering

from marbled import party_process

honest_connect = party_process.connect


def connect(job):
    networks = honest_connect(job)
    if job["party"] + 1 < job["options"]["parties"]:
        return networks
    # What the cheater prints or concludes is of no interest: only the honest parties' verdict is.
    party_process.send = lambda *message: honest_send("done", {}) if message[0] in ("done", "error") else None
    return [_tampering.flipping(network, _tampering.tags.index(sys.argv[1])) for network in networks]


honest_send, party_process.connect = party_process.send, connect
party_process.main()
