"""Whether automatic filing is on, for an account and for each of its folders."""

import json
import time
from typing import Literal, NamedTuple

from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

DEFAULT_PRECISION = 0.95


class AutoFilePolicy(NamedTuple):
    """The settings of automatic filing, where it is on."""

    precision: float
    when: Literal["read", "arrival"]
    after: float  # seconds
    since: float


def account_policy(state: State) -> AutoFilePolicy | None:
    stored = state.metadata.get("auto-file policy")
    return stored and AutoFilePolicy(**stored)


def folder_policy(folder: KnownFolder, account: AutoFilePolicy | None) -> AutoFilePolicy | None:
    if folder.policy is None:
        return account
    stored = json.loads(folder.policy)
    return stored and AutoFilePolicy(**stored)


def active_policies(state: State) -> dict[int, AutoFilePolicy]:
    """By label, for the folders where it is on."""
    account = account_policy(state)
    chosen = {folder.label: folder_policy(folder, account) for folder in state.folders.offered().values()}
    return {label: policy for label, policy in chosen.items() if policy}


def set_policy(state: State, policy: AutoFilePolicy | None, folder: KnownFolder | None) -> None:
    """Sets the policy of a folder or of the account. Switching the account off switches all folders off.

    A policy that is already on keeps its starting time.
    """
    account = account_policy(state)
    current = folder_policy(folder, account) if folder else account
    if policy and current:
        policy = policy._replace(since=current.since)
    stored = policy and policy._asdict()
    if folder:
        state.folders.update(folder.label, policy=json.dumps(stored))
    else:
        state.metadata.set("auto-file policy", stored)
        if not policy:
            for label in state.folders.all():
                state.folders.update(label, policy=None)
    state.metadata.set("eligibility stale", True)
    state.metadata.set("attended at", time.time())
    state.metadata.set("caution", None)
    state.metadata.set("notice", None)
    state.metadata.set("auto-file error", None)
