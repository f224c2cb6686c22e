// The code view: choosing a row, moving about, and the bar that tells all about that row.
import {LEGEND, sourcePlace, useOf} from './cells.js';
import {NO_ALIGNMENT, addressOf, alignmentOf, extraOf, isDiff, page, textOf} from './data.js';
import {around, dotted, element, paragraphs, part, refill} from './dom.js';
import {standsOut} from './lines.js';
import {linkTo, place, savePlaceSoon, settings, visit} from './place.js';
import {Sheet} from './sheet.js';

/** @typedef {import('./data.js').Step} Step */

/** @type {Sheet | null} */
let sheet = null;

export function shownSheet() {
    return sheet && sheet.item === place.item && place.view === 'code' ? sheet : null;
}

/** @param {string} text Stands in the bar of details until the next row is chosen. */
export function announce(text) {
    refill(part('details'), element('b', '', text));
}

/** The pane that holds the chosen row, or else the last that has code. */
function currentPane() {
    const shown = shownSheet();
    const panes = shown ? shown.panes : [];
    return (place.row >= 0 && panes[place.side]) || panes.filter(Boolean).pop() || null;
}

/** @param {string} use A register's family or a label; '' for none. */
export function highlightUse(use) {
    settings.use = use;
    for (const token of document.querySelectorAll('[data-use]'))
        token.classList.toggle('used', token.getAttribute('data-use') === use);
}

function showDetails() {
    const pane = currentPane();
    const row = pane && pane.code.rows[place.row];
    if (!pane || !row) {
        refill(part('details'), element('span', 'muted',
            `Click a row for its details. n and p step through the ${
                isDiff ? 'changes' : 'hottest instructions'}; ? lists all keys.`),
        isDiff && element('span', 'muted', LEGEND));
        return;
    }
    const {comment, cost, count} = extraOf(row);
    const source = pane.sourceOf(place.row);
    const costs = (cost || []).map((each, event) => each && pane.explain(each, event));
    refill(part('details'),
        element('code', '', textOf(pane.code, row), comment && `  ; ${comment}`),
        element('span', 'muted', dotted(...costs, count && `ran ${count} times`,
            addressOf(pane.code, row), row[1], source && sourcePlace(pane, source))),
        ...pane.reachedLinks(place.row).map(([name, href]) => element('a', {href}, name)));
}

/** @param {number} side @param {number} row */
function choose(side, row) {
    Object.assign(place, {side, row});
    if (sheet)
        sheet.select(side, row);
    savePlaceSoon();
    showDetails();
}

/**
 * Text that is cut short shows whole on hover.
 * @param {MouseEvent} event
 */
function onSheetHover(event) {
    const text = around(event, '.text');
    if (text)
        text.title = text.scrollWidth > text.clientWidth ? text.textContent || '' : '';
}

/** @param {MouseEvent} event */
function onSheetClick(event) {
    const slot = around(event, '[data-row]');
    const token = around(event, '[data-use]');
    const twin = around(event, '[data-twin]');
    if (!slot)
        return;
    const side = Number(slot.dataset.side);
    const use = (token && token.dataset.use) || '';
    highlightUse(use === settings.use && !around(event, 'a') ? '' : use);
    choose(side, Number(slot.dataset.row));
    if (twin)
        visit(linkTo({side: 1 - side, row: Number(twin.dataset.twin)}));
}

/**
 * Where each run of changed rows starts, among the steps.
 * @param {Step[]} steps
 */
function changeStarts(steps) {
    return [...steps.keys()].filter(i => standsOut(steps[i]) && !(i && standsOut(steps[i - 1])));
}

/** @param {Step} step */
function rowOfStep([base, now]) {
    return now >= 0 ? {side: 1, row: now} : {side: 0, row: base};
}

/**
 * Goes on into the next function after a function's last change.
 * @param {number} way 1 or -1
 */
function stepThroughChanges(way) {
    for (let item = place.item; item >= 0 && item < page.items.length; item += way) {
        const {steps} = alignmentOf(item) || NO_ALIGNMENT;
        const here = item === place.item && place.row >= 0 ?
            steps.findIndex(step => step[place.side] === place.row) : -way * Infinity;
        const ahead = changeStarts(steps).filter(start => (start - here) * way > 0);
        if (!ahead.length)
            continue;
        const {side, row} = rowOfStep(steps[ahead[way > 0 ? 0 : ahead.length - 1]]);
        if (item === place.item && place.view === 'code')
            choose(side, row);
        else
            visit(linkTo({view: 'code', item, side, row}));
        return;
    }
    announce(`There is no ${way > 0 ? 'later' : 'earlier'} change.`);
}

/**
 * To the next change of a diff, or the next hottest row of a report.
 * @param {number} way
 */
export function stepOn(way) {
    const pane = currentPane();
    if (isDiff) {
        stepThroughChanges(way);
    } else if (pane) {
        const rows = pane.hotRows();
        const next = rows[Math.max(0, rows.indexOf(place.row) + way)];
        if (next !== undefined)
            choose(pane.side, next);
        else
            announce('No colder row has samples.');
    }
}

/** Without a chosen row, the first move chooses one that is in view. */
function startsInView() {
    const shown = shownSheet();
    const {side = 0, row = -1} = shown && place.row < 0 ? shown.rowInView() : {};
    if (row >= 0)
        choose(side, row);
    return row >= 0;
}

/** @param {number} way 1 for down, -1 for up. */
export function moveRow(way) {
    const pane = currentPane();
    if (pane && !startsInView())
        choose(pane.side, Math.max(0, Math.min(pane.code.rows.length - 1, place.row + way)));
}

/**
 * To the nearest row of the side to the left or right.
 * @param {number} way
 */
export function moveSide(way) {
    startsInView();
    const side = place.side + way;
    const layout = sheet && currentPane() && sheet.layouts[side];
    if (sheet && layout) {
        const line = sheet.lineOf(place.side, place.row);
        const row = layout.lineOf.findIndex(other => other >= line);
        choose(side, row < 0 ? layout.lineOf.length - 1 : row);
    }
}

export function follow() {
    const pane = currentPane();
    const link = pane && pane.code.rows[place.row] && pane.linkFrom(place.row);
    if (link)
        visit(link);
}

/** Highlights each register and label of the chosen row in turn. */
export function cycleUse() {
    const pane = currentPane();
    const row = pane && pane.code.rows[place.row];
    if (pane && row) {
        const uses = [...new Set([extraOf(row).label,
            ...row[3].map(word => useOf(pane.code.words[word]))])].filter(Boolean);
        highlightUse(uses[uses.indexOf(settings.use) + 1] || '');
    }
}

/** Closes the fold that the chosen row is in. */
export function closeFold() {
    const shown = shownSheet();
    const {steps} = (shown && shown.alignment) || NO_ALIGNMENT;
    const at = steps.findIndex(step => step[place.side] === place.row);
    const line = shown ? shown.lines.findIndex(({unfolded}) =>
        unfolded && at >= unfolded.first && at < unfolded.first + unfolded.count) : -1;
    if (shown && line >= 0 && place.row >= 0) {
        shown.flipFold(/** @type {import('./data.js').Fold} */ (shown.lines[line].unfolded));
        shown.reveal(line);
    }
}

/**
 * All that can be found of a row. A source line counts for the first of its rows.
 * @param {import('./pane.js').Pane} pane @param {number} index
 */
function searchedText(pane, index) {
    const row = pane.code.rows[index];
    const {label, comment} = extraOf(row);
    const source = pane.sourceStartingAt(index);
    const offset = pane.hasOffsets && pane.positionOf(index);
    return dotted(label && `${label}:`, textOf(pane.code, row), comment, addressOf(pane.code, row),
        offset && `+${offset} +0x${offset}`, source && sourcePlace(pane, source),
        source && source.text).replace(/\s+/g, ' ').toLowerCase();
}

/**
 * Chooses the next row that holds the text, on any side, in the order in which they stand.
 * @param {string} text @param {number} way
 */
export function findInCode(text, way) {
    const shown = shownSheet();
    if (!shown)
        return false;
    const wanted = text.toLowerCase().replace(/\s+/g, ' ');
    /** @param {{side: number, row: number}} a @param {{side: number, row: number}} b */
    const order = (a, b) => way * (shown.lineOf(a.side, a.row) - shown.lineOf(b.side, b.row) ||
        a.side - b.side || a.row - b.row);
    const found = shown.panes.flatMap((pane, side) => pane ? [...pane.code.rows.keys()]
        .filter(row => searchedText(pane, row).includes(wanted)).map(row => ({side, row})) : [])
        .sort(order);
    const next = found.find(each => place.row < 0 || order(each, place) > 0) || found[0];
    if (next)
        choose(next.side, next.row);
    return next !== undefined;
}

/**
 * Starts a function at what matters most: its first change, or its hottest row.
 * @param {Sheet} shown
 */
function revealFirstSight(shown) {
    const pane = currentPane();
    const changed = shown.lines.findIndex(({slots}) => slots.some(slot => slot && slot.step));
    const hottest = pane ? shown.lineOf(pane.side, pane.hotRows()[0]) : -1;
    shown.reveal(Math.max(0, changed >= 0 ? changed : hottest));
}

/** @param {HTMLElement} stage @param {boolean} switched Whether a setting changed. */
export function showCode(stage, switched) {
    const fresh = !sheet || sheet.item !== place.item || !sheet.root.isConnected;
    if (!sheet || fresh) {
        if (sheet)
            sheet.watcher.disconnect();
        sheet = new Sheet(place.item);
        sheet.root.addEventListener('click', onSheetClick);
        sheet.root.addEventListener('mouseover', onSheetHover);
        const {alignment, panes, root} = sheet;
        const {problem, why, parts} = page.items[place.item];
        const isFilled = panes.some(Boolean);
        const notes = [why, alignment ? alignment.notes : isFilled && problem].filter(Boolean);
        refill(stage, (notes.length > 0 || parts) && element('div', 'notes',
            ...paragraphs(notes.join('\n')), parts && element('pre', '', parts)),
            isFilled ? root :
                element('p', 'empty', problem || 'The code of this function is not in the page.'));
    } else if (switched) {
        sheet.rebuild();
        showDetails();
        return;
    }
    if (fresh && place.row < 0)
        revealFirstSight(sheet);
    sheet.select(place.side, place.row);
    showDetails();
}
