"""Renders templates with Jinja2, Pendulum and dateutil, set up as Airflow sets them up.

Reads {"params": JSON text, "cases": [{"source", "time"}]} and writes a list of {"text"} or {"error"}.
"""

import json
import sys
from datetime import datetime, timedelta
from types import SimpleNamespace

import dateutil.parser
import dateutil.relativedelta
import jinja2
import pendulum
from jinja2.sandbox import SandboxedEnvironment

FORMS = {
    "ds": lambda time: time.strftime("%Y-%m-%d"),
    "ds_nodash": lambda time: time.strftime("%Y%m%d"),
    "ts": lambda time: time.isoformat(),
    "ts_nodash": lambda time: time.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda time: "".join(c for c in time.isoformat() if c not in "-:"),
}


def ds_format(ds, input_format, output_format):
    return datetime.strptime(str(ds), input_format).strftime(output_format)


def ds_add(ds, days):
    return FORMS["ds"](datetime.strptime(str(ds), "%Y-%m-%d") + timedelta(days)) if days else str(ds)


MACROS = SimpleNamespace(datetime=datetime, timedelta=timedelta, dateutil=dateutil, ds_add=ds_add, ds_format=ds_format)

# Jinja's optimiser works out constants early, and then writes (-2) ** n without its parentheses.
environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"], optimized=False)
environment.filters.update(FORMS)


def outcome(source, time, params):
    start = pendulum.parse(time).in_timezone("UTC")
    names = {name: form(start) for name, form in FORMS.items()}
    names.update(logical_date=start, data_interval_start=start, data_interval_end=start.add(hours=30))
    try:
        return {"text": environment.from_string(source).render(names, macros=MACROS, params=json.loads(params))}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


request = json.load(sys.stdin)
json.dump([outcome(params=request["params"], **case) for case in request["cases"]], sys.stdout)
