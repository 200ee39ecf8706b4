/** What Jinja2, Pendulum and dateutil give for these, with `PARAMS` and at this time. `test:engines` asks them again. */
export const KNOWN_TIME = "2026-03-08T15:00:00+00:00";

export const KNOWN_RESULTS = [
  // Numbers
  ["{{ [7 / params.two, params.two, params.tiny, 1e16, -0.0] }}", "[3.5, 2.0, 1e-05, 1e+16, -0.0]"],
  [
    "{{ [params.big + 1, params.big * 10, params.big // 2, 10 ** 20, 10 ** -5] }}",
    "[9007199254740994, 90071992547409930, 4503599627370496, 100000000000000000000, 1e-05]",
  ],
  ["{{ [params.big > 9007199254740992, params.big == 9007199254740992.0, 1 == true] }}", "[True, False, True]"],
  ["{{ [true + 1, [1, 2.0]|sum, params.mixed|max, 7.5 // 2, -7.5 % 2] }}", "[2, 3.0, 2.0, 3.0, 0.5]"],
  ["{{ [2.5|round, 3.5|round, 2.675|round(2), 7|round, 1250|round(-2)] }}", "[2.0, 4.0, 2.67, 7, 1200]"],
  ["{{ [2.7|round(0, 'floor'), 2.11|round(1, 'ceil'), -2.5|round(method='floor')] }}", "[2.0, 2.2, -3.0]"],
  [
    "{{ ['0x1A'|int(-1), '1A'|int(base=16), ' 1_000 '|int, '3.7'|int, 'x'|int(none), 'x'|float(1)] }}",
    "[-1, 26, 1000, 3, None, 1]",
  ],
  [
    "{{ '%.0f %.2f %e %g %+05d %x %r' % (0.5, 0.125, 12345.678, 0.00001, 7, 255, 'a') }}",
    "0 0.12 1.234568e+04 1e-05 +0007 ff 'a'",
  ],
  [
    "{{ '{:,.2f} {:.1%} {:*^7} {!r} {k[a]}'.format(1234567.891, 0.256, 'ab', 'c', k=params.by) }}",
    "1,234,567.89 25.6% **ab*** 'c' z",
  ],
  ["{{ '%(a)s' % params.by ~ '%d'|format(params.big) }}", "z9007199254740993"],
  // Text
  [
    "{{ ['a.b.c'.rsplit('.', 1), ' a  b '.split(none, 1), 'a=b=c'.partition('='), 'ab'.replace('', '-')] }}",
    "[['a.b', 'c'], ['a', 'b '], ('a', '=', 'b=c'), '-a-b-']",
  ],
  [
    "{{ [\"o'neil mc-x\"|title, \"o'neil mc-x\".title(), 'ab'.center(5, '*'), 'raw_t'.removeprefix('raw_')] }}",
    "[\"O'neil Mc-X\", \"O'Neil Mc-X\", '**ab*', 't']",
  ],
  ["{{ ['😀a'|length, '😀a'[1:], '😀a'.find('a'), '😀'.rjust(2, '.')] }}", "[2, 'a', 1, '.😀']"],
  ["{{ ['\\1\\b\\d', 'a\\tb\\u00a0'] }}", "['\\x01\\x08\\\\d', 'a\\tb\\xa0']"],
  ["{{ {'b': [1, 2.0], 'a': \"é'<\"}|tojson }}", '{"a": "\\u00e9\\u0027\\u003c", "b": [1, 2.0]}'],
  ["{{ 'a\\n\\nb\\n'|indent(2, true)|length ~ '<'|e|e }}", "9&lt;"],
  // Lists and dictionaries
  ["{{ [['b', 'C', 'a']|max, ['b', 'C', 'a']|min, ['b', 'C', 'a']|max(case_sensitive=true)] }}", "['C', 'a', 'b']"],
  [
    "{{ [params.names|sort, params.names|unique|list, params.names|sort(reverse=true)] }}",
    "[['A', 'a', 'b', 'B', 'c'], ['b', 'A', 'c'], ['c', 'b', 'B', 'A', 'a']]",
  ],
  ["{{ params.by|join(',') ~ params.by|dictsort }}", "10,2,a,1[('1', 'w'), ('10', 'x'), ('2', 'Y'), ('a', 'z')]"],
  [
    "{{ [{10: 'a', 2: 'b'}, {1: 'a'}.get('1'), params.by.get(10), 10 in params.by, {1: 'a'}[1.0]] }}",
    "[{10: 'a', 2: 'b'}, None, None, False, 'a']",
  ],
  ["{{ {'items': 1}.items()|list }}", "[('items', 1)]"],
  ["{{ params.rows|groupby('name')|map(attribute='grouper')|list }}", "['A', 'b']"],
  ["{{ params.rows|selectattr('x', 'defined')|map(attribute='to.k')|list }}", "[0]"],
  [
    "{{ [(1, 2) == [1, 2], (1, 2, 3)[1:], [1.0, 2.0]|reverse|list, [(1, 2)]|sort] }}",
    "[False, (2, 3), [2.0, 1.0], [(1, 2)]]",
  ],
  ["{{ ('a' if false)|default('b') }}", "b"],
  ["{% set comma = joiner() %}{% for n in params.ids %}{{ comma() }}{{ n }}{% endfor %}", "3, 1, 2, 10"],
  ["{% set seen = [] %}{% for n in [1, 2, 1] if n not in seen %}{% do seen.append(n) %}{{ n }}{% endfor %}", "12"],
  ["{% do params.update(n=8) %}{{ params.n }}", "8"],
  // Dates
  [
    "{{ macros.dateutil.relativedelta.relativedelta(macros.datetime(2026, 3, 1, 0, 0, 0, 5), macros.datetime(2026, 3, 4)).days }}",
    "-3",
  ],
  [
    "{{ macros.timedelta(0, 0, 0, 0, 30) ~ ' ' ~ macros.timedelta(0, 0, 5) ~ ' ' ~ macros.timedelta(hours=-1) }}",
    "0:30:00 0:00:00.000005 -1 day, 23:00:00",
  ],
  ["{{ macros.timedelta(days=1) / macros.timedelta(hours=5) ~ (not macros.timedelta(0)) }}", "4.8True"],
  ["{{ logical_date.format('YYYY-[Q]Q Do DDD dd E [100%] SSS') }}", "2026-Q1 8th 67 Su 7 100% 000"],
  [
    "{{ logical_date.strftime('%e|%k|%C|%x|%^b') ~ macros.datetime(2026, 1, 1).strftime('|%z|') }}",
    " 8|15|20|03/08/26|MAR||",
  ],
  ["{{ logical_date.in_timezone('America/New_York').start_of('day') }}", "2026-03-08 00:00:00-05:00"],
  ["{{ logical_date.in_timezone('America/New_York').subtract(days=1) }}", "2026-03-07 11:00:00-05:00"],
  ["{{ logical_date.in_timezone('America/New_York') - macros.timedelta(days=1) }}", "2026-03-07 10:00:00-05:00"],
  ["{{ logical_date.in_timezone('America/New_York').set(hour=2, minute=30) }}", "2026-03-08 01:30:00-05:00"],
  ["{{ logical_date.in_timezone('America/New_York')|ts_nodash_with_tz }}", "20260308T1100000400"],
  ["{{ logical_date.end_of('month') }}", "2026-03-31 23:59:59.999999+00:00"],
  ["{{ logical_date.date() - macros.timedelta(hours=1) }}", "2026-03-08"],
  ["{{ logical_date.date() + macros.timedelta(hours=-1) }}", "2026-03-07"],
  ["{{ logical_date.date() - macros.dateutil.relativedelta.relativedelta(hours=1) }}", "2026-03-07 23:00:00"],
  ["{{ logical_date + macros.dateutil.relativedelta.relativedelta(day=1) }}", "2026-03-01 15:00:00+00:00"],
  ["{{ logical_date - macros.dateutil.relativedelta.relativedelta(months=1, day=31) }}", "2026-02-28 15:00:00+00:00"],
  [
    "{{ logical_date + macros.dateutil.relativedelta.relativedelta(weekday=macros.dateutil.relativedelta.MO(-1)) }}",
    "2026-03-02 15:00:00+00:00",
  ],
  [
    "{{ macros.dateutil.relativedelta.relativedelta(logical_date.date(), macros.datetime(2025, 1, 31).date()).months }}",
    "1",
  ],
  [
    "{{ [logical_date.isocalendar()[1], logical_date.isocalendar().year, logical_date.week_of_year, logical_date.day_of_week + 0] }}",
    "[10, 2026, 10, 6]",
  ],
  [
    "{{ logical_date.first_of('quarter')|ds ~ logical_date.last_of('month', 4)|ds ~ logical_date.previous(0)|ds }}",
    "2026-01-012026-03-272026-03-02",
  ],
  ["{{ [(logical_date - data_interval_end).days, (data_interval_end - logical_date).in_hours()] }}", "[-1, 30]"],
  ["{{ [logical_date, data_interval_end]|max|ds ~ '{:%Y/%m}'.format(logical_date) }}", "2026-03-092026/03"],
  [
    "{{ macros.ds_format('8 mar 2026 1PM', '%d %b %Y %I%p', '%F %H') ~ macros.ds_add('2026-3-4', 1) }}",
    "2026-03-08 132026-03-05",
  ],
];
