// One function's code on one side, and the words for its costs.
import {codeOf, costIn, extraOf, findItem, isDiff, itemOf, page, weightIn} from './data.js';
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
     * The link to a function's code, or '' for -1.
     * @param {number} item
     */
    linkToItem(item) {
        return item < 0 ? '' : linkTo({view: 'code', item, side: this.side, row: 0});
    }

    /**
     * The item that a row names, or -1. A name alone prefers the caller's own object.
     * @param {number} row
     */
    calleeOf(row) {
        const {callee = '', calleeAt, reached = []} = extraOf(this.code.rows[row]);
        const name = callee.replace(/@plt$/, '');
        /** @param {import('./data.js').Routine} routine */
        const isNear = routine => routine.object === this.routine.object;
        if (calleeAt)
            return findItem(this.side, calleeAt, isNear);
        return [
            ...reached.map(identity => findItem(this.side, name, ({title, object}) =>
                title === identity[0] && object === identity[1])),
            findItem(this.side, name, isNear),
            findItem(this.side, name, () => true),
            findItem(this.side, callee, isNear),
        ].find(item => item >= 0) ?? -1;
    }

    /**
     * Where the row's operand leads, or ''.
     * @param {number} row
     */
    namedLink(row) {
        const {target} = extraOf(this.code.rows[row]);
        return target === undefined ? this.linkToItem(this.calleeOf(row)) : this.linkToRow(target);
    }

    /**
     * What a call was seen to reach, as titles and links.
     * @param {number} row @returns {[string, string][]}
     */
    reachedLinks(row) {
        return (extraOf(this.code.rows[row]).reached || [])
            .map(identity => [identity[0], this.linkToItem(itemOf(this.side, identity))]);
    }

    /**
     * Where a branch or a call leads, or ''.
     * @param {number} row
     */
    linkFrom(row) {
        return this.namedLink(row) ||
            this.reachedLinks(row).map(([, link]) => link).find(Boolean) || '';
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
