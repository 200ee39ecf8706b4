import { seeded } from "../support/random.mjs";

/** As a config would have them. */
export const PARAMS = String.raw`{
  "two": 2.0, "rate": 0.1, "tiny": 1e-5, "big": 9007199254740993, "n": 7, "off": null, "on": true,
  "names": ["b", "A", "c", "B", "a"], "ids": [3, 1, 2, 10], "mixed": [1, 2.0, 0.5, true],
  "by": {"10": "x", "2": "Y", "a": "z", "1": "w"}, "quote": "it's \"é\" <ß>",
  "rows": [{"name": "b", "n": 2, "to": {"k": 1}}, {"name": "A", "n": 1.0, "to": {"k": 0}, "x": 0}, {"name": "a", "n": 2, "to": {"k": 1}}]
}`;

/** Around the changes of daylight time in the zones below, and the ends of months and years. */
const DAYS =
  "2026-03-08 2026-03-09 2026-03-29 2026-03-31 2026-10-25 2026-11-01 2026-11-02 2026-09-06 2026-04-05 2026-10-03 " +
  "2024-02-29 2026-01-31 2026-12-31 2027-01-01 2021-01-03 2026-06-15";

const words = (text) => text.trim().split(/\s+/);
const choices = (text) => text.trim().split(/\s*(?:¦|\n)\s*/);

/** Each rule lists its choices, in which `«name»` stands for any choice of that rule. The first must end its nesting. */
const RULES = {
  small: words("0 1 2 3 5 -1 -2 -3 7 12"),
  count: words("1 2 3 4 6 9"),
  amount: words("1 -1 2 0 -3 7 13 24 25 -36 30 90 400"),
  weekday: words("0 1 2 3 4 5 6"),
  flag: words("true false"),
  comparison: words("== != < <= > >="),
  zone: words(
    "'UTC' 'America/New_York' 'Europe/Berlin' 'America/Santiago' 'Australia/Lord_Howe' 'Asia/Kolkata' 'America/Havana'",
  ),
  intLeaf: words("«small» «amount» 1_000 1234567 params.n params.big 9007199254740992 100000000000000000000 true"),
  floatLeaf: words(
    "2.0 0.5 2.5 -1.5 0.125 2.675 1e3 1e16 1e22 1.5e-7 -0.0 0.0 1234567.891 params.two params.rate params.tiny 99.995",
  ),
  textLeaf: choices(String.raw`
    'a' ¦ '' ¦ 'Ab cD' ¦ ' a  b ' ¦ 'a,b,,c' ¦ 'db.s.t' ¦ "o'neil mc-x (y)z_w 1st" ¦ '07' ¦ '-12' ¦ '3.70' ¦ '1e3' ¦ '0x1A' ¦ ' 1_0 '
    'a\nb\n\nc\n' ¦ 'x\r\ny\tz' ¦ '\1\b\d\\' ¦ 'É😀ßΣ' ¦ '\u00a0a\x1f' ¦ 'aaa' ¦ ds ¦ ts ¦ ds_nodash ¦ ts_nodash_with_tz ¦ params.quote`),
  piece: words("'a' ',' '.' '' 'aa' '-' 'b' '0' '\\n' '😀'"),
  int: choices(`
    «intLeaf» ¦ «intLeaf» ¦ («int» + «int») ¦ («int» - «int») ¦ («int» * «int») ¦ («int» // «int») ¦ («int» % «int») ¦ («intLeaf» ** «count»)
    (-«int») ¦ «int»|abs ¦ «number»|int ¦ «text»|int(«small») ¦ «text»|int(0, 16) ¦ «int»|round(«small») ¦ «list»|length ¦ «text»|length
    («text»).find(«piece») ¦ («text»).rfind(«piece», «small») ¦ («text»).count(«piece», «small», «small») ¦ «text»|wordcount ¦ («texts»).count('a')`),
  number: choices(`
    «floatLeaf» ¦ «floatLeaf» ¦ «int» ¦ («number» + «number») ¦ («number» - «number») ¦ («number» * «number») ¦ («number» / «number»)
    («number» // «number») ¦ («number» % «number») ¦ («floatLeaf» ** «small») ¦ («count» ** «small») ¦ (-«number») ¦ «number»|abs ¦ «number»|float
    «text»|float(«small») ¦ «number»|round ¦ «number»|round(«small») ¦ «number»|round(«small», 'floor') ¦ «number»|round(«count», method='ceil')
    «numbers»|sum ¦ «numbers»|max ¦ «numbers»|min ¦ «rows»|sum(attribute='n', start=«small») ¦ («small» + «count» * «small» ** 2 - «small»|abs)`),
  percent: words("%d %5d %-5d| %05d %+d %.3d %i %s %10s %r %f %.2f %.0f %08.3f %e %.1E %g %.3g %10.4G %%%d"),
  spec: words("f .2f ,.2f .0f 08.2f +.1f e .2e g .3g .1% >12 <9 ^11 *^10 =+9 , _"),
  text: choices(`
    «textLeaf» ¦ «textLeaf» ¦ «textLeaf» ¦ («text» ~ «any») ¦ («plainText» + «plainText») ¦ («text» * «small») ¦ («text»)[«small»:] ¦ («text»)[:«small»]
    («text»)[«small»:«small»:«small»] ¦ («text»)[::-1] ¦ («text»).«textMethod» ¦ («text»).«textMethod» ¦ «any»|«textFilter» ¦ «text»|«textFilter»
    «text»|indent(«count», «flag», «flag») ¦ «text»|truncate(«count» + 3, «flag», leeway=«count») ¦ «text»|reverse ¦ «list»|join(«piece») ¦ «piece».join(«texts»)
    «texts»|max ¦ «texts»|min ¦ «texts»|max(case_sensitive=true) ¦ «texts»|first ¦ «texts»|last ¦ «rows»|join(',', attribute='to.k')
    ('«percent»' % «number») ¦ '«percent» %s'|format(«number», «any») ¦ ('%(a)s %(10)5s' % params.by) ¦ '%(k)s'|format(k=«any») ¦ ('%04x %o' % («int», «int»))
    '{:«spec»}'.format(«number») ¦ '{:03d} {:b} {:X}'.format(«int», «int», «int») ¦ '{1}{0!r:>9}{k:.2}'.format(«text», «any», k=«text»)
    '{0[a]} {1:{2}}{{}}'.format(params.by, «text», «count») ¦ («text» if «bool» else «text»)`),
  plainText: ["«textLeaf»", "«any»|string"],
  textMethod: choices(`
    upper() ¦ lower() ¦ title() ¦ capitalize() ¦ strip() ¦ lstrip() ¦ rstrip(«piece») ¦ strip('a, ') ¦ zfill(«count») ¦ ljust(«count») ¦ rjust(«count», '.')
    center(«count», '*') ¦ replace(«piece», «piece») ¦ replace(«piece», «piece», «small») ¦ removeprefix(«piece») ¦ removesuffix(«piece»)`),
  textFilter: choices(
    "upper ¦ lower ¦ title ¦ capitalize ¦ trim ¦ trim(«piece») ¦ string ¦ center(«count») ¦ replace(«piece», «small») ¦ replace(«piece», 'x', «count»)",
  ),
  texts: choices(`
    params.names ¦ [«text», «text», «text»] ¦ («text»).split() ¦ («text»).split(«piece») ¦ («text»).split(none, «small») ¦ («text»).rsplit(«piece», «small»)
    («text»).rsplit(maxsplit=«small») ¦ («text»).splitlines(«flag») ¦ («text»).partition(«piece») ¦ («text»).rpartition(«piece») ¦ «text»|list ¦ «dict»|map('string')|list
    «texts»|sort ¦ «texts»|sort(«flag», «flag») ¦ «texts»|unique|list ¦ «texts»|unique(true)|list ¦ «list»|map('upper')|list ¦ «texts»|select|list
    «texts»|reject('in', «texts»)|list ¦ «rows»|map(attribute='name')|list ¦ params.by.values()|list`),
  numbers: choices(`
    params.ids ¦ params.mixed ¦ [«small», «small», 0.5] ¦ [«int», «int»] ¦ [] ¦ range(«small»)|list ¦ range(«small», «amount», «small»)|list ¦ «numbers»|sort(reverse=«flag»)
    «numbers»|unique|list ¦ «numbers»|select('odd')|list ¦ «numbers»|reject('«comparison»', «number»)|list ¦ «numbers»|select('divisibleby', «count»)|list
    «numbers»|map('round')|list ¦ «rows»|map(attribute='x', default=«small»)|list ¦ «rows»|map(attribute='x')|map('default', 4)|list`),
  field: words("'name' 'n' 'to.k'"),
  rows: choices(`
    params.rows ¦ «rows»|sort(attribute=«field», reverse=«flag») ¦ «rows»|sort(attribute='n,name') ¦ «rows»|selectattr('x', 'defined')|list
    «rows»|rejectattr('to.k')|list ¦ «rows»|selectattr('n', 'eq', «small»)|list ¦ «rows»|unique(attribute=«field»)|list ¦ [«rows»|max(attribute=«field»)]`),
  list: choices(`
    params.ids ¦ «texts» ¦ «numbers» ¦ «rows» ¦ [«any», «any»] ¦ («any»,) ¦ («any», «any») ¦ («list» + «list») ¦ («list» * «small») ¦ («list»)[«small»:«small»]
    («list»)[::«small»] ¦ «list»|reverse|list ¦ «list»|batch(«count»)|list ¦ «list»|batch(«count», 0)|list ¦ «list»|slice(«count»)|list ¦ «list»|slice(«count», '')|list
    «dict»|dictsort ¦ params.by|dictsort(«flag», 'value', «flag») ¦ «dict»|items|list ¦ («dict»).items()|list ¦ «rows»|groupby(«field») ¦ «rows»|groupby('name')|map(attribute='grouper')|list`),
  dict: choices(
    "params.by ¦ {'b': «any», 'A': «any»} ¦ {10: «any», 2: «any», 1: 0, true: 1} ¦ dict(«dict», z=«any») ¦ dict([('k', «any»)]) ¦ {}",
  ),
  test: words(
    "none number integer float string mapping sequence iterable boolean true false defined callable lower upper",
  ),
  bool: choices(`
    «flag» ¦ («number» «comparison» «number») ¦ («text» «comparison» «text») ¦ («numbers» «comparison» «numbers») ¦ («any» == «any») ¦ («any» in «list») ¦ («piece» not in «text»)
    («small» in «dict») ¦ ('2' in «dict») ¦ («any» is «test») ¦ («number» is even) ¦ (not «any») ¦ («small» < «small» <= «small») ¦ («text»).startswith(«piece», «small»)
    («text»).endswith((«piece», «piece»)) ¦ («text»).isdigit() ¦ («text»).isalpha() ¦ («text»).isalnum() ¦ («text»).isspace() ¦ («text»).islower() ¦ ((«any» if «bool») is defined)`),
  any: choices(`
    «intLeaf» ¦ «int» ¦ «number» ¦ «text» ¦ «text» ¦ «bool» ¦ «list» ¦ «dict» ¦ none ¦ («any» or «any») ¦ («any» and «any») ¦ («dict»).get(«small», «any») ¦ («dict»).get('10')
    («list»)[«small»]|default(«any») ¦ «any»|default(«any», true) ¦ («any» if «bool»)|default('d') ¦ params.nope|d(«any»)`),

  unit: words("'second' 'minute' 'hour' 'day' 'day' 'week' 'month' 'year' 'decade' 'century'"),
  longUnit: words("'month' 'quarter' 'year'"),
  step: words("years months weeks days days hours hours minutes seconds microseconds"),
  fixed: words("weeks days days hours hours minutes seconds milliseconds microseconds"),
  setting: words(
    "day=1 day=31 day=«count» month=«count» year=2024 hour=«weekday» hour=2 minute=30 second=59 microsecond=«count»",
  ),
  timedelta: choices(`
    macros.timedelta(«fixed»=«amount») ¦ macros.timedelta(«fixed»=«amount») ¦ macros.timedelta(«small», «amount», «amount», «amount», «amount», «amount», «small»)
    macros.timedelta(«fixed»=«amount» / 7) ¦ («timedelta» + «timedelta») ¦ («timedelta» - «timedelta») ¦ (-«timedelta») ¦ («timedelta» * «small») ¦ (0.3 * «timedelta»)
    («timedelta» / «count») ¦ («timedelta» // «count») ¦ («timedelta»|abs) ¦ («naive» - «naive»)`),
  module: ["macros.dateutil.relativedelta"],
  relative: choices(`
    «module».relativedelta(«step»=«amount») ¦ «module».relativedelta(«setting») ¦ «module».relativedelta(months=«small», «setting», days=«small»)
    «module».relativedelta(weekday=«weekday») ¦ «module».relativedelta(day=31, weekday=«module».FR(«small»)) ¦ («relative» + «relative») ¦ («relative» - «relative»)
    (-«relative») ¦ («relative» * «small») ¦ («relative» + «timedelta»)`),
  shift: ["+ «timedelta»", "- «timedelta»", "+ «relative»", "- «relative»"],
  zoned: choices(`
    logical_date ¦ data_interval_end ¦ logical_date.in_timezone(«zone») ¦ logical_date.in_timezone(«zone») ¦ «zoned».in_tz(«zone») ¦ («zoned» «shift») ¦ («timedelta» + «zoned»)
    «zoned».add(«step»=«amount») ¦ «zoned».subtract(«step»=«amount») ¦ «zoned».add(days=«small», hours=«amount») ¦ «zoned».start_of(«unit») ¦ «zoned».end_of(«unit»)
    «zoned».replace(«setting») ¦ «zoned».set(«setting») ¦ «zoned».at(«weekday», 30) ¦ «zoned».«seek» ¦ «zoned».next(«weekday», true) ¦ «zoned».naive().in_timezone(«zone»)
    («zoned» - (data_interval_end - data_interval_start)) ¦ («zoned» + (data_interval_end - data_interval_start) * «small») ¦ («zoned» + («zoned» - «zoned»)) ¦ («zoned» - («zoned» - «zoned»))`),
  seek: choices(
    "first_of(«longUnit») ¦ last_of(«longUnit») ¦ first_of(«longUnit», «weekday») ¦ last_of(«longUnit», «weekday») ¦ next(«weekday») ¦ previous(«weekday») ¦ previous()",
  ),
  day: choices(`
    logical_date.date() ¦ «zoned».date() ¦ («day» + «timedelta») ¦ («day» - «timedelta») ¦ «day».add(months=«small», days=«amount») ¦ «day».start_of('week') ¦ «day».end_of('month')
    «day».«seek» ¦ «day».replace(day=«count») ¦ («day» + («day» - «day»)) ¦ («day» - («day» - «day»))`),
  naive: choices(`
    macros.datetime(2026, «count», 28, «weekday») ¦ macros.datetime.strptime(ds, '%Y-%m-%d') ¦ macros.dateutil.parser.parse(ts_nodash) ¦ macros.datetime.fromisoformat(ds)
    («naive» «shift») ¦ «naive».replace(«setting») ¦ macros.datetime.utcfromtimestamp(«amount» * 4000000.25)`),
  date: choices(`
    «zoned» ¦ «zoned» ¦ «zoned» ¦ «day» ¦ «naive» ¦ «naive».date() ¦ («day» «shift») ¦ («naive».date() «shift») ¦ «zoned».replace(tzinfo=none) ¦ macros.dateutil.parser.parse(«zoned»|ts)
    macros.datetime.strptime(«zoned».strftime('%Y-%m-%d %H:%M:%S.%f%z'), '%Y-%m-%d %H:%M:%S.%f%z')`),
  code: words(
    "%Y %y %m %d %e %H %I %k %l %M %S %f %j %a %A %b %B %p %P %u %w %U %W %V %G %g %C %D %F %T %R %r %c %x %X %z %-d %-m %-H %-j %_m %0e %^b %% T",
  ),
  readable: choices(
    "%Y%m%d ¦ %d/%m/%y ¦ %b %d, %Y ¦ %A %d %B %Y ¦ %Y-%j ¦ %Y-%m-%dT%H:%M:%S ¦ %I:%M %p ¦ %Y%m ¦ %H%M%S.%f",
  ),
  token: words(String.raw`
    YYYY YY Y Q Qo M MM MMM MMMM Mo D DD DDD DDDD Do DDDo d dd ddd dddd do e eo E w ww wo W WW GGGG gggg H HH h hh k m mm s ss
    S SSS SSSSSS SSSSSSS A a Z ZZ z X x L LL LLL LLLL LT LTS [Q] [at] \\Y T - : / % _`),
  interval: ["(«zoned» - «zoned»)", "(«day» - «day»)", "«zoned».diff(«zoned», «flag»)"],
  ofDates: choices(`
    «date» ¦ «date» ¦ «date» ¦ «date»|ds ¦ «date»|ts ¦ «date»|ts_nodash ¦ «date»|ts_nodash_with_tz ¦ «date».strftime('«code» «code»«code»') ¦ «zoned».format('«token»«token» «token»')
    «day».format('YYYY-[Q]Q Do dddd') ¦ '{:«code»} {:«token»}'.format(«date», «zoned») ¦ «date».isocalendar() ¦ «date».isocalendar()[1] ~ «date».isocalendar().year ¦ «date».weekday()
    «date».toordinal() ¦ «zoned».isoformat(' ', 'milliseconds') ¦ «zoned».timestamp() ¦ «zoned».utcoffset() ¦ «zoned».«property» ¦ «zoned».«property» ¦ «day».day_of_week
    «timedelta» ¦ «timedelta».days ~ ' ' ~ «timedelta».seconds ¦ «timedelta».total_seconds() ¦ «timedelta» / «timedelta» ¦ «timedelta» «comparison» «timedelta» ¦ not «timedelta»
    «interval».«length» ¦ «interval» «comparison» «timedelta» ¦ «zoned» «comparison» «zoned» ¦ «day» «comparison» «day» ¦ «date» == «date» ¦ [«zoned», «zoned»]|max ¦ «day» in [«day», «day»]
    «module».relativedelta(«zoned», «zoned»).«part» ¦ «module».relativedelta(«naive», «naive»).«part» ¦ macros.ds_add(«date»|ds, «amount») ¦ macros.ds_add(ds, «amount» / 4)
    macros.ds_format(«date».strftime('«readable»'), '«readable»', '%c %f') ¦ macros.ds_format(«date».strftime('%d %b %Y %I%p'), '%d %b %Y %I%p', '«code»')`),
  property: words(`
    hour microsecond quarter day_of_week day_of_year week_of_year week_of_month days_in_month int_timestamp offset offset_hours timezone_name is_leap_year()
    to_date_string() to_time_string() to_datetime_string() to_iso8601_string() to_atom_string() to_formatted_date_string()`),
  length: words("days seconds total_seconds() in_days() in_weeks() in_hours() in_minutes() total_hours()"),
  part: words("years months days hours"),

  statement: choices(`
    {{ «any» }} ¦ {% if «any» %}a{% elif «bool» %}b{% else %}c{% endif %} ¦ {% set v = «any» %}«statement»{{ v }}
    {% for v in «list» if «bool» or v %}{{ loop.index }}{{ v }}{{ loop.cycle('a', 'b') }}{{ loop.changed(v) }}{{ loop.previtem|d }}{{ ',' if not loop.last }}{% else %}-{% endfor %}
    {% set v = 1 %}{% for k, w in («dict»).items() %}{{ v }}{% set v = w %}{{ k }}«statement»{% endfor %}{{ v }}
    {% set j = joiner(«piece») %}{% set c = cycler(1, «any») %}{% for v in «texts» %}{{ j() }}{{ c.next() }}{{ c.current }}{% endfor %}
    {% set ns = namespace(n=«number») %}{% for v in «numbers» %}{% set ns.n = ns.n + v %}{% endfor %}{{ ns.n }}
    {% set v = «numbers»|list %}{% do v.«change» %}{% do v.«change» %}{{ v }} ¦ {% set v = «dict» %}{% do v.update(a=1) %}{{ v.pop('b', 0) }}{{ v.setdefault(2, 3) }}{{ v }}
    {% do params.update({'n': «any»}) %}{{ params.n }} ¦ {% set v | «textFilter» %} «statement» {% endset %}{{ v|length }} ¦ {% filter «textFilter» %}«statement»{% endfilter %}
    {% macro m(a, b=«any») %}{{ a }}{{ b }}«statement»{% endmacro %}{{ m(«any») }}{{ m(b=1, a=2) }} ¦ {% with v = «any» %}{{ v }}{% endwith %}
    {% macro m() %}({{ caller(«any») }}){% endmacro %}{% call(v) m() %}{{ v }}{% endcall %} ¦ a {#- c #} {%- if «bool» -%} b {% endif %} {{- «int» -}} c
    {% set seen = [] %}{% for v in «list» if v not in seen %}{% do seen.append(v) %}{{ v }}{{ loop.«turn»|d }}{% endfor %}
    {{ «any»|tojson }} ¦ {{ «any»|tojson(«count») }} ¦ {{ «text»|e }} ¦ {{ «text»|e|e ~ «text» }} ¦ {{ «text» + «any»|tojson }}
    {{ 'y' if «numbers»|select('gt', «small») else 'n' }} ¦ {% set v = «list»|map('string') %}{{ v|first }}{{ v|join }} ¦ {{ range(«small») == «numbers» }}`),
  turn: words("index first last length revindex revindex0 nextitem"),
  change: choices(
    "append(«small») ¦ extend(«numbers») ¦ insert(«small», 9) ¦ pop() ¦ pop(«small») ¦ sort() ¦ reverse() ¦ remove(1)",
  ),
  template: ["{{ «any» }}", "{{ «number» }}", "{{ «text» }}", "«statement»", "{{ «ofDates» }}", "{{ «ofDates» }}"],
};

const MAX_DEPTH = 4;

function expand(rule, depth, random) {
  const all = RULES[rule];
  const ends = depth > 2 + random(MAX_DEPTH) && all.some((choice) => choice.includes(`«${rule}»`));
  const choice = all[ends ? 0 : random(all.length)];
  return choice.replace(/«(\w+)»/g, (_, inner) => expand(inner, depth + 1, random));
}

/** Templates, each with the time of its run. */
export function generatedTemplates(seed, count) {
  const random = seeded(seed).below;
  const days = words(DAYS);
  return Array.from({ length: count }, () => ({
    source: expand("template", 0, random),
    time: `${days[random(days.length)]}T${["00", "01", "03", "04", "05", "06", "07", "15", "23"][random(9)]}:${["00:00", "30:00", "59:07.123456"][random(3)]}+00:00`,
  }));
}
