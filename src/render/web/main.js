// The page's frame: its summary, its switches and its keys.
import {cycleUse, findInCode, follow, highlightUse, moveRow, moveSide, showCode, stepOn}
    from './code.js';
import {codeOf, isDiff, page, warnings} from './data.js';
import {around, button, counted, dotted, element, paragraphs, part, refill, trend}
    from './dom.js';
import {showFlame} from './flame.js';
import {showGraph} from './graph.js';
import {BASES} from './pane.js';
import {linkTo, place, readPlace, savePlace, settings, visit} from './place.js';
import {drawPlot} from './plot.js';
import {markTable, moveItem, setUpTable} from './table.js';

/** @typedef {'noise' | 'whole' | 'blocks' | 'source' | 'addresses' | 'bytes'} Switch */

/** @typedef {{title: string, show: (stage: HTMLElement, switched: boolean) => void}} View */

/** @type {Record<string, View>} */
const VIEWS = {
    code: {title: 'Code', show: showCode},
    graph: {title: 'Graph', show: showGraph},
    ...page.flame && {flame: {title: 'Flame graph', show: showFlame}},
};

const hasCosts = page.sides.some(({events}) => events.length > 0);
const hasBases = page.sides.some(({events}) => events.some(event => event.hasBases));

/** @param {(code: import('./data.js').Code) => boolean} test */
function anyCode(test) {
    return page.sides.map((_, side) => codeOf(place.item, side)).some(code => code && test(code));
}

/** @type {[Switch, string, string, () => boolean][]} Its title, its hint, and when it applies. */
const SWITCHES = [
    ['noise', 'Noise', 'Mark address, padding and comment differences', () => isDiff],
    ['whole', 'Unfold', 'Show the unchanged rows too', () => isDiff],
    ['blocks', 'Blocks', 'Show each block’s total', () => hasCosts && page.sides.length > 1],
    ['source', 'Source', 'Show source lines', () => anyCode(({sources}) => sources.length > 0)],
    ['addresses', 'Addresses', 'Show addresses', () => anyCode(({start}) => start !== undefined)],
    ['bytes', 'Bytes', 'Show code bytes', () => anyCode(({rows}) => rows.some(row => row[1]))],
];

/** @param {Partial<typeof settings>} changes */
function changeSettings(changes) {
    Object.assign(settings, changes);
    showPlace(true);
}

/** @param {Switch} name */
function flip(name) {
    changeSettings({[name]: !settings[name]});
}

function flipTheme() {
    const {dataset} = document.documentElement;
    const dark = dataset.theme ? dataset.theme === 'dark' :
        matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = dark ? 'light' : 'dark';
}

function flipTable() {
    part('more').setAttribute('aria-pressed', String(document.body.classList.toggle('wide')));
}

function showHelp() {
    /** @type {HTMLDialogElement} */ (part('help')).showModal();
}

/** @param {string} view */
function openView(view) {
    if (view in VIEWS)
        visit(linkTo({view}));
}

/** @type {[string[], string | false, (which: number) => void][]} Keys, their help, their action. */
const KEYS = [
    [['j', 'k'], 'Next and previous row; the arrow keys work too', which => moveRow(1 - 2 * which)],
    [['h', 'l'], page.sides.length > 1 && 'Left and right side', which => moveSide(2 * which - 1)],
    [['n', 'p'], isDiff ? 'Next and previous change' : 'Next and previous hottest instruction',
        which => stepOn(1 - 2 * which)],
    [['Enter'], 'Follow the branch or call', follow],
    [['Backspace'], 'Go back', () => history.back()],
    [['u'], 'Highlight the uses of the row’s registers and labels, in turn', cycleUse],
    [['Escape'], 'Highlight nothing', () => highlightUse('')],
    [[']', '['], 'Next and previous function', which => moveItem(1 - 2 * which)],
    [['/', 'f'], 'Search the functions; find in the code',
        which => part(which ? 'find' : 'search').focus()],
    [['1', '2', '3'], 'Code, graph, flame graph',
        which => openView(['code', 'graph', 'flame'][which])],
    [['d'], hasBases && 'Next denominator',
        () => changeSettings({basis: (settings.basis + 1) % BASES.length})],
    [['x', 'w'], isDiff && 'Noise; unfold', which => flip(which ? 'whole' : 'noise')],
    [['s', 'a', 'b'], 'Source, addresses, bytes', which => flip(SWITCHES[3 + which][0])],
    [['m'], 'Hide or show the function table', flipTable],
    [['t'], 'Light or dark', flipTheme],
    [['?'], 'This list', showHelp],
];
/** @type {Record<string, string>} */
const ARROW_KEYS = {ArrowDown: 'j', ArrowUp: 'k', ArrowLeft: 'h', ArrowRight: 'l'};

/** @param {KeyboardEvent} event */
function onKey(event) {
    const field = around(event, 'input');
    if (field && event.key === 'Escape')
        field.blur();
    if (field || event.ctrlKey || event.metaKey || event.altKey || around(event, 'dialog') ||
        (event.key === 'Enter' && around(event, 'a, button, summary')))
        return;
    const key = (place.view === 'code' && ARROW_KEYS[event.key]) || event.key;
    const binding = KEYS.find(([keys, help]) => help && keys.includes(key));
    if (binding) {
        event.preventDefault();
        binding[2](binding[0].indexOf(key));
    }
}

/**
 * @param {string} id
 * @param {string} title
 * @param {string} hint
 * @param {boolean} on
 * @param {() => void} act
 */
function toggle(id, title, hint, on, act) {
    return button({id, title: hint, 'aria-pressed': String(on)}, act, title);
}

function showControls() {
    const focused = document.activeElement && document.activeElement.id;
    const inCode = place.view === 'code';
    refill(part('views'), ...Object.entries(VIEWS).map(([view, {title}]) =>
        toggle(`view-${view}`, title, '', view === place.view, () => openView(view))));
    refill(part('switches'),
        hasBases && place.view !== 'flame' &&
        element('span', {class: 'group', role: 'group', 'aria-label': 'Percent of'},
            element('span', 'muted', '% of'), ...BASES.map((name, basis) => toggle(`basis-${name}`,
                name, '', basis === settings.basis, () => changeSettings({basis})))),
        isDiff && inCode && element('span', 'group',
            button({id: 'previous', title: 'Previous change (p)'}, () => stepOn(-1), '↑'),
            button({id: 'next', title: 'Next change (n)'}, () => stepOn(1), '↓')),
        inCode && element('span', 'group', ...SWITCHES.map(([name, title, hint, applies]) =>
            applies() && toggle(`switch-${name}`, title, hint, settings[name], () => flip(name)))));
    part('find').hidden = !inCode;
    if (focused && part(focused))
        part(focused).focus();
}

/** @param {import('./data.js').Item} item */
function factsOf({facts, detail, routines}) {
    const [routine] = routines;
    if (isDiff)
        return dotted(facts, detail);
    return routines.length === 1 && routine ? dotted(routine.facts, routine.object) : detail;
}

/** @param {boolean} switched Whether a setting changed. */
function showPlace(switched) {
    const item = page.items[place.item];
    if (!(place.view in VIEWS))
        place.view = 'code';
    showControls();
    markTable();
    const about = place.view === 'flame' || !item ? null : item;
    refill(part('heading'), about ? element('div', '',
        element('h2', {title: about.name}, about.name),
        element('p', 'muted', trend(about.direction), factsOf(about))) :
        element('div', '', element('h2', '', item ? 'Call stacks' : ''),
            element('p', 'muted', item && 'Callers above, what they called below')),
    about && about.plot && drawPlot(about.plot));
    if (item || place.view === 'flame')
        VIEWS[place.view].show(part('stage'), switched);
    else
        refill(part('stage'), element('p', 'empty', 'There is no function to show.'));
}

function benchmarkTable() {
    const benchmarks = page.benchmarks || [];
    const headings = ['Base', 'New', 'Change', 'Benchmark'];
    return benchmarks.length > 0 && element('table', 'benchmarks',
        element('tr', '', ...headings.map(heading => element('th', '', heading))),
        ...benchmarks.map(({name, direction, cells: [base, changed, change]}) => element('tr', '',
            element('td', '', base || ''), element('td', '', changed || ''),
            element('td', '', trend(direction), change), element('td', '', name))));
}

function showSummary() {
    document.title = `${page.title} · hotasm`;
    refill(part('summary'),
        element('h1', '', trend(page.direction), isDiff ? page.headline : page.title),
        !isDiff && element('span', 'muted', page.headline));
    refill(part('notes'), ...paragraphs(page.notes), benchmarkTable(), warnings.length > 0 &&
        element('details', {class: 'warnings', open: warnings.length < 3 && 'open'},
            element('summary', '', counted(warnings.length, 'warning')),
            ...warnings.map(warning => element('p', '', warning))));
    refill(part('runs'), page.plot && drawPlot(page.plot));
    refill(part('keys'), ...KEYS.flatMap(([keys, help]) => help ? [
        element('dt', '', ...keys.map(key => element('kbd', '', key))),
        element('dd', '', help),
    ] : []));
}

function listen() {
    const find = /** @type {HTMLInputElement} */ (part('find'));
    find.addEventListener('keydown', ({key, shiftKey}) => find.setAttribute('aria-invalid',
        String(key === 'Enter' && !findInCode(find.value, shiftKey ? -1 : 1))));
    part('more').addEventListener('click', flipTable);
    part('theme').addEventListener('click', flipTheme);
    part('ask').addEventListener('click', showHelp);
    document.addEventListener('keydown', onKey);
    document.addEventListener('click', event => around(event, 'a[href]') && savePlace());
    window.addEventListener('hashchange', () => {
        readPlace();
        showPlace(false);
    });
}

document.body.classList.add(page.kind);
readPlace();
showSummary();
setUpTable();
listen();
showPlace(false);
