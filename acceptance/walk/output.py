"""Reading what the commands printed, and finding the section that it concerns."""

from acceptance.walk import state


def hooks(runs, event_type, key="hook"):
    """Return pairs of an address and an action."""
    found = (event[key] for run in runs for event in run.events if event.get("type") == event_type)
    return {(each["resource"]["addr"], each["action"]) for each in found}


def began(runs):
    """Tell whether the plan passed."""
    return len(runs) > 1 or not runs[-1].exit_code or bool(hooks(runs, "apply_start"))


def errors(run):
    found = (event["diagnostic"] for event in run.events if event.get("type") == "diagnostic")
    return [diagnostic for diagnostic in found if diagnostic["severity"] == "error"]


def _concerns(section, stored):
    """Return a test for a text. An error of a destroy has no address, only a name or an ID."""
    ids = (each["attributes"]["id"] for _, each in state.instances(stored, section.prefix))
    clues = [section.prefix, *section.names, *filter(None, [section.kind.clue, *ids])]
    return lambda text: any(clue in text for clue in clues)


def errors_of(section, stored, run):
    texts = (f"{e['summary']}: {e['detail']} {e.get('address', '')}" for e in errors(run))
    found = list(filter(_concerns(section, stored), texts))
    errored = (address for address, _ in hooks([run], "apply_errored"))
    return found or [f"{a} failed" for a in errored if a.startswith(section.prefix)]


def transcript(log, sections, stored):
    """Return what the logged commands said about these sections."""
    tests, lines = [_concerns(section, stored) for section in sections], []
    for step, runs in log:
        lines.append(f"$ {step}: exit {runs[-1].exit_code}")
        for event in (event for run in runs for event in run.events):
            diagnostic = event.get("diagnostic", {})
            text = f"{event['@message']} {diagnostic.get('detail', '')}"
            told = event["type"] in ("planned_change", "apply_complete", "diagnostic")
            if told and any(test(f"{text} {diagnostic.get('address')}") for test in tests):
                lines.append(text.partition("\n")[0])
    return "\n".join(lines)
