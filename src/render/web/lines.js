// What stands on each line of a listing: columns as they come, the sides of a diff aligned.
import {settings} from './place.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./data.js').Step} Step */
/** @typedef {import('./data.js').Fold} Fold */

/**
 * @typedef {object} Slot One side's part of a line.
 * @property {'row' | 'loop' | 'source' | 'total'} kind
 * @property {number} row
 * @property {import('./data.js').Loop} [loop]
 * @property {Step} [step] Set if the row is shown as a difference.
 */
/**
 * @typedef {object} Line
 * @property {(Slot | undefined)[]} slots
 * @property {Fold} [fold] That it stands for.
 * @property {Fold} [unfolded] Whose rows follow.
 */

const NOISE = new Set(['address', 'padding', 'comment']);
/** A diff of no more rows than this fits a screen or two, so folding it gains nothing. */
const SHORT_DIFF = 48;

/** @param {Step} step */
export function standsOut([, , change]) {
    return change !== undefined && (settings.noise || !NOISE.has(change));
}

/**
 * What goes above a row. Several sides leave no room for source beside the code.
 * @param {(Pane | null)[]} panes @param {number} side @param {number} row @returns {Slot[]}
 */
function slotsAbove(panes, side, row) {
    const pane = /** @type {Pane} */ (panes[side]);
    /** @type {Slot[]} */
    const slots = (pane.loopsAt.get(row) || []).map(loop => ({kind: 'loop', row, loop}));
    if (settings.source && panes.length > 1 && pane.sourceStartingAt(row))
        slots.push({kind: 'source', row});
    return slots;
}

/** @param {Line[]} lines @param {Slot[][]} columns Added side by side. */
function addColumns(lines, columns) {
    const height = columns.reduce((most, slots) => Math.max(most, slots.length), 0);
    for (let i = 0; i < height; i++)
        lines.push({slots: columns.map(slots => slots[i])});
}

/** @param {Pane | null} pane @returns {Slot[]} */
function totalSlots(pane) {
    return pane ? [{kind: 'total', row: -1}] : [];
}

/** @param {(Pane | null)[]} panes */
export function plainLines(panes) {
    /** @type {Line[]} */
    const lines = [];
    addColumns(lines, panes.map((pane, side) => {
        /** @type {Slot[]} */
        const slots = [];
        for (let row = 0; pane && row < pane.code.rows.length; row++)
            slots.push(...slotsAbove(panes, side, row), {kind: 'row', row});
        return slots.concat(totalSlots(pane));
    }));
    return lines;
}

/**
 * Rows that both sides have share a line; those between them are stacked side by side.
 * @param {Line[]} lines @param {(Pane | null)[]} panes @param {Step[]} steps
 */
function addSteps(lines, panes, steps) {
    /** @type {Slot[][]} */
    let waiting = [[], []];
    for (const step of steps) {
        const rows = [step[0], step[1]];
        const above = rows.map((row, side) => row < 0 ? [] : slotsAbove(panes, side, row));
        /** @type {Slot[]} */
        const slots = rows.map(row => ({kind: 'row', row, ...standsOut(step) && {step}}));
        const lacking = rows.indexOf(-1);
        if (lacking >= 0) {
            waiting[1 - lacking].push(...above[1 - lacking], slots[1 - lacking]);
            continue;
        }
        addColumns(lines, waiting);
        waiting = [[], []];
        addColumns(lines, above);
        lines.push({slots});
    }
    addColumns(lines, waiting);
}

/**
 * @param {(Pane | null)[]} panes @param {import('./data.js').Alignment} alignment
 * @param {Set<Fold>} opened
 */
export function alignedLines(panes, {steps, folds}, opened) {
    /** @param {Fold} fold */
    const hidesNoise = ({first, count}) =>
        settings.noise && steps.slice(first, first + count).some(step => NOISE.has(step[2] || ''));
    const usable = settings.whole || steps.length <= SHORT_DIFF ? [] :
        folds.filter(fold => !hidesNoise(fold));
    /** @type {Line[]} */
    const lines = [];
    let done = 0;
    for (const fold of usable) {
        addSteps(lines, panes, steps.slice(done, fold.first));
        lines.push(opened.has(fold) ? {slots: [], unfolded: fold} : {slots: [], fold});
        done = fold.first + (opened.has(fold) ? 0 : fold.count);
    }
    addSteps(lines, panes, steps.slice(done));
    addColumns(lines, panes.map(totalSlots));
    return lines;
}

/**
 * The line of each of a side's rows.
 * @param {Line[]} lines @param {Pane} pane @param {Step[]} steps
 */
export function locateRows(lines, pane, steps) {
    const lineOf = new Int32Array(pane.code.rows.length);
    lines.forEach(({slots, fold}, line) => {
        const slot = slots[pane.side];
        if (slot && slot.kind === 'row')
            lineOf[slot.row] = line;
        for (const step of fold ? steps.slice(fold.first, fold.first + fold.count) : []) {
            const row = Number(step[pane.side]);
            if (row >= 0)
                lineOf[row] = line;
        }
    });
    return lineOf;
}
