// The page's frame: its switches and its keys.
import {LEGEND} from './cells.js';
import {closeFold, cycleUse, findInCode, follow, highlightUse, moveRow, moveSide, showCode,
    shownSheet, stepOn} from './code.js';
import {copyCode, setUpCopying} from './copy.js';
import {codeOf, isDiff, page} from './data.js';
import {around, button, element, part, refill} from './dom.js';
import {showFlame} from './flame.js';
import {showGraph} from './graph.js';
import {BASES} from './pane.js';
import {linkTo, place, readPlace, restoreScrolling, savePlace, savePlaceSoon, savedPositions,
    scrollPositions, settings, visit} from './place.js';
import {showHeading, showSummary} from './summary.js';
import {markTable, moveItem, setUpTable} from './table.js';

/** @typedef {'noise' | 'whole' | 'blocks' | 'source' | 'addresses' | 'bytes' | 'counts'} Switch */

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
    ['counts', 'Counts', 'Show how often each row ran', () => anyCode(code => !!code.hasCounts)],
];

/** @param {Partial<typeof settings>} changes */
function changeSettings(changes) {
    Object.assign(settings, changes);
    const positions = place.view === 'code' ? [] : scrollPositions();
    showPlace(true);
    restoreScrolling(positions);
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

function clearMarks() {
    highlightUse('');
    if (place.view === 'flame' && place.zoom)
        visit(linkTo({zoom: 0}));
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
    [['Escape'], 'Highlight nothing; zoom the flame graph out', clearMarks],
    [[']', '['], 'Next and previous function', which => moveItem(1 - 2 * which)],
    [['/', 'f'], 'Search the functions; find in the code',
        which => part(which ? 'find' : 'search').focus()],
    [['1', '2', '3'], 'Code, graph, flame graph',
        which => openView(['code', 'graph', 'flame'][which])],
    [['d'], hasBases && 'Next denominator',
        () => changeSettings({basis: (settings.basis + 1) % BASES.length})],
    [['x', 'w'], isDiff && 'Noise; unfold', which => flip(which ? 'whole' : 'noise')],
    [['z'], isDiff && 'Close the fold that the row is in', closeFold],
    [['s', 'a', 'b', 'c'], 'Source, addresses, bytes, counts',
        which => flip(SWITCHES[3 + which][0])],
    [['y'], 'Copy the selected rows, or all, with their costs', copyCode],
    [['m'], 'Hide or show the function table', flipTable],
    [['t'], 'Light or dark', flipTheme],
    [['?'], 'This list', showHelp],
];
/** @type {Record<string, string>} */
const ARROW_KEYS = {ArrowDown: 'j', ArrowUp: 'k', ArrowLeft: 'h', ArrowRight: 'l'};

/** Enter belongs to a link or a button only while the reader has gone there by keyboard. */
function releaseFocus() {
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && focused.matches('a, button, summary') &&
        !focused.closest('dialog'))
        focused.blur();
}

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
        releaseFocus();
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
            applies() && toggle(`switch-${name}`, title, hint, settings[name], () => flip(name)))),
        inCode && element('span', 'group',
            button({id: 'copy', title: 'Copy the selected rows, or all (y)'}, copyCode, 'Copy')));
    part('find').hidden = !inCode;
    if (focused && part(focused))
        part(focused).focus({preventScroll: true});
}

/** @param {boolean} switched Whether a setting changed. */
function showPlace(switched) {
    const item = page.items[place.item];
    if (!(place.view in VIEWS))
        place.view = 'code';
    showControls();
    markTable(!switched);
    showHeading();
    if (item || place.view === 'flame')
        VIEWS[place.view].show(part('stage'), switched);
    else
        refill(part('stage'), element('p', 'empty', 'There is no function to show.'));
}

function arrive() {
    readPlace();
    showPlace(false);
    restoreScrolling(savedPositions());
    const shown = shownSheet();
    if (shown)
        shown.fillInView();
}

function fillHelp() {
    refill(part('legend'), isDiff && LEGEND);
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
    document.addEventListener('click', event => {
        if (around(event, 'a[href]'))
            savePlace();
        if (event.detail)
            releaseFocus();
    });
    part('stage').addEventListener('scroll', savePlaceSoon, {capture: true});
    window.addEventListener('hashchange', arrive);
}

document.body.classList.add(page.kind);
showSummary();
fillHelp();
setUpTable();
setUpCopying();
listen();
arrive();
