// The elements of one side's part of a line.
import {addressOf, costIn, extraOf, isDiff, page} from './data.js';
import {counted, dotted, element, styled} from './dom.js';
import {costText} from './pane.js';
import {settings} from './place.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./lines.js').Slot} Slot */
/** @typedef {import('./data.js').Costs} Costs */
/** @typedef {import('./dom.js').Child} Child */

const MARK_MNEMONIC = -1;
const MARK_COMMENT = -2;
/** @type {Record<string, string>} */
const SIGNS = {
  moved: '>', register: '~', unverified: '?', address: '≈', padding: '≈', comment: '≈',
};
export const LEGEND = '− removed · + added · ~ other registers · > moved · ? unverified · ≈ noise';
export const TINTS = ['removed', 'added'];
const LINKED_KINDS = ['mnemonic', 'label', 'symbol', 'address'];
const MNEMONIC_WIDTH = 8;
const COMMENT_COLUMN = 36;
const ALONE = page.sides.length === 1;

/**
 * Whether it is more than noise, a move or a renaming.
 * @param {string | undefined} change
 */
export function isRealChange(change) {
    return change !== undefined && !(change in SIGNS);
}

/** @param {import('./data.js').Step} step @param {number} side */
export function signOf([, , change], side) {
    return SIGNS[change || ''] || '−+'[side];
}

/** @param {Pane} pane */
export function hasCountColumn(pane) {
    return settings.counts && pane.code.hasCounts;
}

/** @param {Pane} pane */
function hasSourceColumn(pane) {
    return ALONE && settings.source && pane.code.sources.length > 0;
}

/** @param {Pane} pane @param {Costs | undefined} costs @param {boolean} withBars */
function costCells(pane, costs, withBars) {
    return pane.events.map((_, event) => {
        const cost = costIn(costs, event);
        if (!cost)
            return element('span', 'cost');
        const cell = element('span', {class: 'cost', title: pane.explain(cost, event)},
            costText(cost));
        const heat = cost[1] / pane.peaks[event];
        if (withBars)
            styled(cell, {'--heat': heat}).classList.add(heat >= 0.25 ? 'hot' : 'warm');
        return cell;
    });
}

/**
 * The columns, in the one order that headings, rows and totals share.
 * @param {Pane} pane @param {HTMLElement[]} costs
 * @param {Partial<Record<'block' | 'count' | 'sign' | 'offset' | 'bytes' | 'label' | 'source',
 *     Child>>} parts
 * @param {Child[]} text
 */
function columns(pane, costs, parts, text) {
    return [
        ...costs,
        settings.blocks && pane.events.length > 0 && element('span', 'block-total', parts.block),
        hasCountColumn(pane) && element('span', 'count', parts.count),
        isDiff && element('span', 'sign', parts.sign),
        (ALONE || settings.addresses) && element('span', 'offset', parts.offset),
        settings.bytes && element('span', 'bytes', parts.bytes),
        element('span', 'gutter'),
        element('span', 'label', parts.label),
        element('span', 'text', ...text),
        hasSourceColumn(pane) && element('span', 'source', parts.source),
    ];
}

/**
 * What a word has in common with its other uses, or ''.
 * @param {import('./data.js').Word} word
 */
export function useOf([text, kind, family]) {
    if (kind === 'register')
        return `register ${family}`;
    return kind === 'label' ? text : '';
}

/** @param {string} kind @param {string} use @param {boolean} marked */
function tokenAttributes(kind, use, marked) {
    return {
        class: kind + (marked ? ' marked' : '') + (use && use === settings.use ? ' used' : ''),
        'data-use': use,
    };
}

/**
 * A link is on the name that it opens, and nowhere else.
 * @param {string} comment @param {[string, string][]} links Names, and where they lead.
 * @returns {Child[]}
 */
function linkedComment(comment, links) {
    const [found] = links.filter(([name, href]) => name && href && comment.includes(name))
        .sort(([a], [b]) => comment.indexOf(a) - comment.indexOf(b) || b.length - a.length);
    if (!found)
        return [comment];
    const [name, href] = found;
    const start = comment.indexOf(name);
    return [comment.slice(0, start), element('a', {class: 'comment', href, tabindex: -1}, name),
        ...linkedComment(comment.slice(start + name.length), links.filter(link => link !== found))];
}

/** @param {Pane} pane @param {number} index @param {number[]} marks @returns {Child[]} */
function instructionParts(pane, index, marks) {
    const row = pane.code.rows[index];
    const {comment, callee = ''} = extraOf(row);
    const href = pane.namedLink(index);
    /** @param {import('./data.js').Word} word @param {number} position */
    const token = (word, position) => {
        const [text, kind] = word;
        const marked = marks.includes(position);
        const attributes = tokenAttributes(kind, useOf(word), marked);
        if (href && LINKED_KINDS.includes(kind))
            return element('a', {...attributes, href, tabindex: -1}, text);
        return kind === 'text' && !marked ? text : element('span', attributes, text);
    };
    const words = [row[2], ...row[3]].map(word => pane.code.words[word]);
    const gap = Math.max(1, MNEMONIC_WIDTH - words[0][0].length);
    const length = words.reduce((sum, [text]) => sum + text.length, gap);
    const column = ALONE && !hasSourceColumn(pane) ? COMMENT_COLUMN : 0;
    return [
        token(words[0], MARK_MNEMONIC),
        ' '.repeat(gap),
        ...words.slice(1).map(token),
        comment && ' '.repeat(Math.max(2, column - length)),
        comment && element('span', tokenAttributes('comment', '', marks.includes(MARK_COMMENT)),
            '; ', ...linkedComment(comment, [[callee, href], ...pane.reachedLinks(index)])),
    ];
}

/** @param {string} path */
function lastPart(path) {
    return path.replace(/.*[/\\]/, '');
}

/**
 * "/src/sum.c:12, inlined add"
 * @param {Pane} pane @param {import('./data.js').Source} source
 */
export function sourcePlace({code}, {file, line, inlined}) {
    const where = [code.files[file], line].filter(Boolean).join(':');
    return where + (inlined ? `, inlined ${inlined}` : '');
}

/**
 * Whether any cost falls in the run of one source line's rows that starts here.
 * @param {Pane} pane @param {number} first
 */
function runHasCost(pane, first) {
    let row = first;
    while (!pane.weightOf(row)) {
        if (++row === pane.code.rows.length || 'source' in extraOf(pane.code.rows[row]))
            return false;
    }
    return true;
}

/** @param {Pane} pane @param {number} row */
function sourceLine(pane, row) {
    const source = settings.source && pane.sourceStartingAt(row);
    if (!source)
        return null;
    const text = source.text.replace(/\s+/g, ' ');
    const short = `${lastPart(pane.code.files[source.file])}:${source.line}`;
    const cost = runHasCost(pane, row) && costIn(source.cost, pane.event);
    return element('span',
        {class: 'source-line', title: `${sourcePlace(pane, source)}\n${source.text}`.trim()},
        text && element('span', 'line-number', String(source.line || '')),
        element('span', 'source-text', text || short,
            source.inlined && element('span', 'comment', `in ${source.inlined}`)),
        cost && element('span', {title: `This line: ${pane.explain(cost, pane.event)}`},
            costText(cost)));
}

/** @param {Pane} pane @param {Slot} slot */
function rowCells(pane, {row: index, step}) {
    const row = pane.code.rows[index];
    const {cost, count, label} = extraOf(row);
    const block = pane.code.blocks[pane.blockOf[index]];
    const total = block && block.first === index && costIn(block.cost, pane.event);
    const offset = settings.addresses ? addressOf(pane.code, row).slice(2) : '';
    const twin = step && step[4] !== undefined && step[4];
    return columns(pane, costCells(pane, cost, true), {
        block: total && element('span', {title: `This block: ${pane.explain(total, pane.event)}`},
            costText(total)),
        count,
        sign: step && element('span', {title: step[2], 'data-twin': twin}, signOf(step, pane.side)),
        offset: element('a', {href: pane.linkToRow(index), tabindex: -1, title: 'Link to this row'},
            offset || pane.positionOf(index)),
        bytes: row[1],
        label: label && element('span', tokenAttributes('target', label, false), `${label}:`),
        source: sourceLine(pane, index),
    }, instructionParts(pane, index, ((step && step[3]) || [])[pane.side] || []));
}

/** @param {Pane} pane @param {Costs | undefined} costs @param {string} text */
function sumCells(pane, costs, text) {
    const time = (costIn(costs, pane.event) || [])[2];
    return columns(pane, costCells(pane, costs, false), {}, [dotted(text, time)]);
}

/** @type {Record<Slot['kind'], (pane: Pane, slot: Slot) => Child[]>} */
const CELL_MAKERS = {
    row: rowCells,
    source: (pane, {row}) => columns(pane, costCells(pane, [], false), {}, [sourceLine(pane, row)]),
    total: pane => sumCells(pane, pane.routine.cost,
        `whole function · ${counted(pane.code.rows.length, 'instruction')}`),
    loop: (pane, slot) => {
        const {cost, depth, rows, counts = ''} =
            /** @type {import('./data.js').Loop} */ (slot.loop);
        const name = depth > 1 ? `inner loop, depth ${depth}` : 'loop';
        return sumCells(pane, cost, dotted(name, counted(rows, 'instruction') + counts));
    },
};

/** @param {Pane | null} pane @param {Slot | undefined} slot */
export function slotElement(pane, slot) {
    if (!pane)
        return element('div', 'slot void');
    if (!slot)
        return element('div', 'slot absent', ...columns(pane, costCells(pane, [], false), {}, []));
    const isRow = slot.kind === 'row';
    const change = slot.step && slot.step[2];
    const tint = change && (isRealChange(change) ? TINTS[pane.side] : 'minor');
    return element('div', {
        class: ['slot', `is-${slot.kind}`, tint, isRow && pane.blockOf[slot.row] % 2 && 'shaded',
            isRow && extraOf(pane.code.rows[slot.row]).padding && 'padding']
            .filter(Boolean).join(' '),
        'data-side': pane.side,
        'data-row': isRow && slot.row,
        'data-change': change,
    }, ...CELL_MAKERS[slot.kind](pane, slot));
}

/** @param {Pane | null} pane */
export function headingElement(pane) {
    if (!pane)
        return element('div', 'slot void');
    const names = pane.events.map(({name}) => element('span', {class: 'cost', title: name}, name));
    return element('div', 'slot', ...columns(pane, names, {
        block: 'Block',
        count: 'Runs',
        offset: settings.addresses ? 'Address' : pane.hasOffsets ? 'Offset' : 'Row',
        bytes: 'Bytes',
        source: dotted('Source', lastPart(pane.code.files[0] || '')),
    }, ['Instruction']));
}

/** @param {Pane | null} pane @param {string} cost @param {string} text */
export function foldElement(pane, cost, text) {
    if (!pane)
        return element('div', 'slot void');
    const costs = pane.events.map(() => element('span', 'cost', cost));
    return element('div', 'slot', ...columns(pane, costs, {}, [text]));
}
