// Jump arrows: a lane for each, and their drawing.
import {extraOf, page} from './data.js';
import {shape} from './dom.js';

/**
 * @typedef {object} Jump
 * @property {number} row
 * @property {number} target
 * @property {number} from The line of the row.
 * @property {number} to The line of the target.
 * @property {number} bundle Jumps to one place share a lane, as do the ways of one jump table.
 * @property {number} lane -1 if there is no room for it.
 */

export const LINE_HEIGHT = 20;
const LANE_WIDTH = 6;
const TIP_ROOM = 12;
const MAX_LANES = page.sides.length > 1 ? 4 : 8;
/** A longer arrow could not be followed by eye, and would take a lane from shorter ones. */
const MAX_SPAN = 300;

/**
 * Short jumps get the inner lanes.
 * @param {import('./data.js').Code} code @param {Int32Array} lineOf
 * @param {import('./lines.js').Line[]} lines
 */
export function layJumps(code, lineOf, lines) {
    const lineCount = lines.length;
    /** @type {Jump[]} */
    const jumps = [];
    /** @param {number} row @param {number | undefined} target @param {boolean} inTable */
    const add = (row, target, inTable) => {
        if (target === undefined || lineOf[row] === lineOf[target] || lines[lineOf[row]].fold)
            return;
        const [from, to] = [lineOf[row], lineOf[target]];
        jumps.push({row, target, from, to, bundle: inTable ? lineCount + from : to, lane: -1});
    };
    code.rows.forEach((row, index) =>
        code.words[row[2]][0].startsWith('.') || add(index, extraOf(row).target, false));
    code.cases.forEach(([row, target]) => add(row, target, true));
    jumps.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));

    /** @type {Int32Array[]} For each lane and line, the bundle that passes, or -1. */
    const lanes = [];
    for (const jump of jumps.filter(({from, to}) => Math.abs(to - from) <= MAX_SPAN)) {
        const [top, end] = [Math.min(jump.from, jump.to), Math.max(jump.from, jump.to) + 1];
        jump.lane = lanes.findIndex(
            lane => lane.subarray(top, end).every(bundle => bundle < 0 || bundle === jump.bundle));
        if (jump.lane < 0 && lanes.length < MAX_LANES)
            jump.lane = lanes.push(new Int32Array(lineCount).fill(-1)) - 1;
        if (jump.lane >= 0)
            lanes[jump.lane].fill(jump.bundle, top, end);
    }
    return {jumps, width: jumps.length ? TIP_ROOM + Math.max(lanes.length, 1) * LANE_WIDTH : 0};
}

/** @param {Jump} jump @param {number} width @param {number} firstLine */
function jumpPath({from, to, lane}, width, firstLine) {
    const [start, end] = [from, to].map(line => (line - firstLine + 0.5) * LINE_HEIGHT + 0.5);
    const way = Math.sign(to - from);
    const right = width - 2;
    if (lane < 0)
        return `M${right} ${start}h-5.5v${way * 7}m-2.5 ${-way * 3}l2.5 ${way * 3}l2.5 ${-way * 3}`;
    const x = width - TIP_ROOM - lane * LANE_WIDTH - 0.5;
    return `M${right} ${start}H${x + 3}q-3 0 -3 ${way * 3}V${end - way * 3}q0 ${way * 3} 3 ` +
        `${way * 3}H${right}m-4 -3l4 3l-4 3`;
}

/**
 * The arrows that cross some lines.
 * @param {{jumps: Jump[], width: number}} layout @param {number} first @param {number} count
 */
export function drawJumps({jumps, width}, first, count) {
    const drawing = shape('svg', {width, height: count * LINE_HEIGHT, 'aria-hidden': 'true'});
    for (const jump of jumps) {
        const to = jump.lane < 0 ? jump.from : jump.to;
        if (Math.max(jump.from, to) >= first && Math.min(jump.from, to) < first + count) {
            drawing.append(shape('path', {
                d: jumpPath(jump, width, first),
                class: jump.target <= jump.row ? 'jump back' : 'jump',
                'data-from': jump.row,
                'data-to': jump.target,
            }));
        }
    }
    return drawing;
}
