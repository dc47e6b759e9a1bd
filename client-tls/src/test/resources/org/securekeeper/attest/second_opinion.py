"""Asks dcap-qvl about each JSON line of standard input, and prints one answer a line."""

import json
import sys

import dcap_qvl


def answer(question):
    quote = bytes.fromhex(question["quote"])
    collateral = dcap_qvl.QuoteCollateralV3.from_json(question["collateral"])
    root = bytes.fromhex(question["root"])
    try:
        if root:
            report = dcap_qvl.verify_with_root_ca(quote, collateral, root, question["time"])
        else:
            report = dcap_qvl.verify(quote, collateral, question["time"])
    except ValueError:
        return "refused"
    return report.status + ":" + ",".join(sorted(report.advisory_ids))


for line in sys.stdin:
    print(answer(json.loads(line)))
