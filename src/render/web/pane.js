// One function's code on one side, and the words for its costs.
import {codeOf, costIn, extraOf, isDiff, itemNamed, page, weightIn} from './data.js';
import {counted, dotted} from './dom.js';
import {linkTo, settings} from './place.js';

/** @typedef {import('./data.js').Cost} Cost */
/** @typedef {import('./data.js').Costs} Costs */
/** @typedef {import('./data.js').Loop} Loop */

export const BASES = ['function', 'shown', 'total'];
const BASIS_WORDS = ['in this function', 'in the shown code', 'in all'];

/** @param {Cost} cost */
export function costText(cost) {
    return String(cost[3 + settings.basis] || cost[3]);
}

export class Pane {
    /** @param {number} item @param {number} side @param {import('./data.js').Code} code */
    constructor(item, side, code) {
        this.item = item;
        this.side = side;
        this.code = code;
        this.routine = /** @type {import('./data.js').Routine} */ (page.items[item].routines[side]);
        this.events = page.sides[side].events;
        this.event = page.sides[side].event;
        /** The weight of a full heat bar, for each event. */
        this.peaks = this.events.map((_, event) => code.rows.reduce(
            (peak, row) => Math.max(peak, weightIn(extraOf(row).cost, event)), 0));

        /** A listing may state only some; then rows go by their numbers. */
        this.hasOffsets = code.rows.every(([offset]) => offset !== null);
        this.blockOf = new Uint32Array(code.rows.length);
        code.blocks.forEach(({first}, block) => this.blockOf.fill(block, first, this.endOf(block)));
        /** @type {Map<number, Loop[]>} */
        this.loopsAt = new Map();
        for (const loop of code.loops)
            this.loopsAt.set(loop.head, [...this.loopsAt.get(loop.head) || [], loop]);
    }

    /**
     * The row after a block.
     * @param {number} block
     */
    endOf(block) {
        const next = this.code.blocks[block + 1];
        return next ? next.first : this.code.rows.length;
    }

    /** @param {number} row */
    positionOf(row) {
        return this.hasOffsets ? Number(this.code.rows[row][0]).toString(16) : String(row + 1);
    }

    /** @param {number} row */
    weightOf(row) {
        return weightIn(extraOf(this.code.rows[row]).cost, this.event);
    }

    /** @param {number} row */
    sourceStartingAt(row) {
        const {source = -1} = extraOf(this.code.rows[row]);
        return source < 0 ? null : this.code.sources[source];
    }

    /** @param {number} row */
    sourceOf(row) {
        let first = row;
        while (first > 0 && extraOf(this.code.rows[first]).source === undefined)
            first--;
        return this.sourceStartingAt(first);
    }

    /** The rows that have a cost, hottest first. */
    hotRows() {
        return [...this.code.rows.keys()].filter(row => this.weightOf(row) > 0)
            .sort((a, b) => this.weightOf(b) - this.weightOf(a) || a - b);
    }

    /**
     * "4,915 of 6,128 samples in this function · 983 ms"
     * @param {Cost} cost @param {number} event
     */
    explain(cost, event) {
        const {name, samples, shown} = this.events[event];
        if (samples === undefined)
            return `${name}: ${costText(cost)}, as the listing states`;
        const basis = isDiff ? 0 : settings.basis;
        const whole = [(costIn(this.routine.cost, event) || [0])[0], shown || 0, samples][basis];
        const counts = `${cost[0].toLocaleString('en-US')} of ${counted(whole, 'sample')}`;
        return dotted(`${name}: ${counts} ${BASIS_WORDS[basis]}`, cost[2]);
    }

    /** @param {number} row */
    linkToRow(row) {
        return linkTo({view: 'code', item: this.item, side: this.side, row});
    }

    /**
     * The link to a function's code, or '' if it is not in the page.
     * @param {string} name
     */
    linkToName(name) {
        const item = itemNamed(name, this.side, this.routine.object);
        return item < 0 ? '' : linkTo({view: 'code', item, side: this.side, row: 0});
    }

    /**
     * Where a branch or a call leads, or ''.
     * @param {number} row
     */
    linkFrom(row) {
        const {target, callee, reached} = extraOf(this.code.rows[row]);
        if (target !== undefined)
            return this.linkToRow(target);
        const names = [...reached || [], callee || ''];
        return names.map(name => this.linkToName(name)).find(Boolean) || '';
    }
}

/**
 * By side; null where there is no code.
 * @param {number} item
 */
export function panesOf(item) {
    const panes = page.sides.map((_, side) => {
        const code = codeOf(item, side);
        return code && new Pane(item, side, code);
    });
    if (isDiff) {
        const peak = Math.max(...panes.map(pane => (pane && pane.peaks[0]) || 0));
        panes.forEach(pane => pane && pane.peaks.fill(peak));
    }
    return panes;
}
