// Copying rows. The text comes from the data, since the screen interleaves sides and omits rows.
import {hasCountColumn, isRealChange, signOf} from './cells.js';
import {announce, shownSheet} from './code.js';
import {addressOf, costIn, extraOf, page, sideLabel} from './data.js';
import {counted, dotted} from './dom.js';
import {standsOut} from './lines.js';
import {costText} from './pane.js';
import {settings} from './place.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./sheet.js').Sheet} Sheet */
/** @typedef {{first: number, last: number, side: number}} Span Lines; side -1 is all. */

const COPIED_MNEMONIC_WIDTH = 7;

/**
 * Where one end of a selection lies. Outside the lines, it is before or after them all.
 * @param {Sheet} shown @param {Node} node @param {number} otherwise
 */
function endOfSelection(shown, node, otherwise) {
    const inner = node instanceof Element ? node : node.parentElement;
    const line = inner && inner.closest('[data-line]');
    const chunk = shown.chunks.findIndex(each => each === node);
    if (!line)
        return {line: chunk < 0 ? otherwise : shown.firstLineOf(chunk), side: -1};
    return {
        line: Number(line.getAttribute('data-line')),
        side: [...line.children].findIndex(slot => slot.contains(node)),
    };
}

/**
 * Null if no rows are selected, or only words of one.
 * @param {Sheet} shown @returns {Span | null}
 */
function selectedSpan(shown) {
    const selection = getSelection();
    if (!selection || selection.isCollapsed || !selection.containsNode(shown.root, true))
        return null;
    // Firefox splits a selection around what cannot be selected.
    const [from, to] = [0, selection.rangeCount - 1].map(i => selection.getRangeAt(i));
    const start = endOfSelection(shown, from.startContainer, 0);
    const end = endOfSelection(shown, to.endContainer, shown.lines.length - 1);
    const parent = from.startContainer.parentElement;
    const cell = parent && parent.closest('.slot > *');
    return cell && cell.contains(to.endContainer) ? null :
        {first: start.line, last: end.line, side: start.side === end.side ? start.side : -1};
}

/** @param {Pane | null} pane @param {number} row -1 for none. */
function copiedFigures(pane, row) {
    if (!pane)
        return [];
    const extra = row >= 0 ? extraOf(pane.code.rows[row]) : null;
    const costs = pane.events.map((_, event) => extra && costIn(extra.cost, event));
    return [...costs.map(each => each ? costText(each) : ''),
        ...hasCountColumn(pane) ? [(extra && extra.count) || ''] : []];
}

/** @param {Pane} pane @param {number} index */
function copiedCode(pane, index) {
    const row = pane.code.rows[index];
    const {label, comment} = extraOf(row);
    const [mnemonic, ...operands] = [row[2], ...row[3]].map(word => pane.code.words[word][0]);
    const text = `${mnemonic.padEnd(COPIED_MNEMONIC_WIDTH)} ${operands.join('')}`;
    return [settings.addresses ? addressOf(pane.code, row) : '', settings.bytes ? row[1] : '',
        label ? `${label}:` : '', text + (comment ? `  ; ${comment}` : '')];
}

/** @param {string[][]} rows In columns, of which empty ones are dropped. */
function tabulate(rows) {
    const widths = (rows[0] || []).map(
        (_, column) => rows.reduce((most, cells) => Math.max(most, cells[column].length), 0));
    return rows.map(cells => cells
        .map((cell, column) => column + 1 < cells.length ? cell.padStart(widths[column]) : cell)
        .filter(Boolean).join('  ').trimEnd() + '\n').join('');
}

/**
 * As a unified diff has them, with the sign first.
 * @param {Sheet} shown @param {import('./data.js').Step} step
 */
function signedRows({panes}, step) {
    const sides = [0, 1].filter(side => Number(step[side]) >= 0);
    /** @param {number} side @param {string} sign @param {number[]} costed Sides. */
    const cells = (side, sign, costed) => [sign.replace('−', '-'),
        ...panes.flatMap((pane, own) =>
            copiedFigures(pane, costed.includes(own) ? Number(step[own]) : -1)),
        ...copiedCode(/** @type {Pane} */ (panes[side]), Number(step[side]))];
    const last = sides[sides.length - 1];
    if (isRealChange(step[2]))
        return sides.map(side => cells(side, signOf(step, side), [side]));
    return [cells(last, standsOut(step) ? signOf(step, last) : ' ', sides)];
}

/** @param {Sheet} shown @param {Span} span */
function copiedRows(shown, {first, last, side}) {
    /** @param {number} own @param {number} row */
    const isIn = (own, row) => shown.lineOf(own, row) >= first && shown.lineOf(own, row) <= last;
    if (shown.alignment && side < 0) {
        return [shown.alignment.steps.filter(step => isIn(0, step[0]) || isIn(1, step[1]))
            .flatMap(step => signedRows(shown, step))];
    }
    return shown.panes.map((pane, own) => pane && (side < 0 || side === own) ?
        [...pane.code.rows.keys()].filter(row => isIn(own, row))
            .map(row => [...copiedFigures(pane, row), ...copiedCode(pane, row)]) : []);
}

/** @param {ClipboardEvent} event @param {boolean} orAll Whether no selection means all rows. */
function copyRows(event, orAll) {
    const shown = shownSheet();
    const span = shown && (selectedSpan(shown) ||
        (orAll && {first: 0, last: shown.lines.length, side: -1}));
    const tables = shown && span ? copiedRows(shown, span) : [];
    const count = tables.reduce((sum, rows) => sum + rows.length, 0);
    if (!count || !event.clipboardData)
        return;
    event.preventDefault();
    event.clipboardData.setData('text/plain', tables.map(tabulate).filter(Boolean).join('\n'));
    announce(dotted(`Copied ${counted(count, 'row')}`,
        span && span.side >= 0 && page.sides.length > 1 && sideLabel(span.side)));
}

let isCopyingAll = false;

/** The selected rows, or else the whole function. */
export function copyCode() {
    isCopyingAll = true;
    document.execCommand('copy');
    isCopyingAll = false;
}

export function setUpCopying() {
    document.addEventListener('copy', event => copyRows(event, isCopyingAll));
    // The side that will not be copied is not drawn as selected.
    document.addEventListener('selectionchange', () => {
        const shown = shownSheet();
        const span = shown && selectedSpan(shown);
        if (shown)
            shown.root.dataset.copied = String(span ? span.side : -1);
    });
}
