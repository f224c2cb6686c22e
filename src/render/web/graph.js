// The control-flow graph of a function, coloured by heat.
import {TINTS, isRealChange} from './cells.js';
import {NO_ALIGNMENT, alignmentOf, costIn, extraOf, page, sideLabel, textOf, weightIn}
    from './data.js';
import {button, counted, dotted, element, part, refill, shape, styled} from './dom.js';
import {layGraph} from './layout.js';
import {costText, panesOf} from './pane.js';
import {place} from './place.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./layout.js').Spot} Spot */

const MAX_BLOCKS = 200;
const MAX_BOX_LINES = 13;
const MAX_BOX_CHARACTERS = 40;
const CHARACTER_WIDTH = 6.65;
const BOX_LINE_HEIGHT = 15;
const BOX_FRAME = {width: 20, height: 33};
const MIN_FITTED_ZOOM = 0.75;

/** @type {Map<import('./data.js').Code, number>} As the reader left each graph. */
const graphZooms = new Map();

/**
 * All blocks but padding that never runs; of too many, the hottest and those nearest to it.
 * @param {Pane} pane
 */
function chooseBlocks(pane) {
    const {blocks, rows} = pane.code;
    /** @param {number} block */
    const weight = block => weightIn(blocks[block].cost, pane.event);
    const entered = new Set([0, ...blocks.flatMap(({next}) => next)]);
    const all = [...blocks.keys()].filter(block => entered.has(block) || weight(block) > 0 ||
        !rows.slice(blocks[block].first, pane.endOf(block)).every(row => extraOf(row).padding));
    const hottest = all.reduce((best, block) => weight(block) > weight(best) ? block : best, 0);
    all.sort((a, b) => weight(b) - weight(a) || Math.abs(a - hottest) - Math.abs(b - hottest));
    const chosen = all.slice(0, MAX_BLOCKS).sort((a, b) => a - b);
    return {blocks: chosen, total: all.length, hottest, peak: weight(hottest)};
}

/**
 * A block's rows, with the middle of a long one left out.
 * @param {Pane} pane @param {number} block @param {Set<number>} changed Rows.
 * @returns {[string, string][]} Each line's text and class.
 */
function boxLines(pane, block, changed) {
    const {first} = pane.code.blocks[block];
    const count = pane.endOf(block) - first;
    /** @param {number} row @returns {[string, string]} */
    const line = row => changed.has(row) ?
        [`${'−+'[pane.side]} ${textOf(pane.code, pane.code.rows[row])}`, TINTS[pane.side]] :
        [(changed.size ? '  ' : '') + textOf(pane.code, pane.code.rows[row]), ''];
    /** @param {number} start @param {number} length */
    const some = (start, length) => Array.from({length}, (_, i) => line(first + start + i));
    if (count <= MAX_BOX_LINES)
        return some(0, count);
    const kept = (MAX_BOX_LINES - 1) / 2;
    return [...some(0, kept), [`⋯ ${count - 2 * kept} more`, 'muted'], ...some(count - kept, kept)];
}

/** @param {Pane} pane */
function changedRows({item, side}) {
    const {steps} = alignmentOf(item) || NO_ALIGNMENT;
    return new Set(steps.filter(step => isRealChange(step[2])).map(step => Number(step[side])));
}

/** @param {Pane} pane @param {number} block @param {number} peak @param {Set<number>} changed */
function boxOf(pane, block, peak, changed) {
    const {first, cost: costs} = pane.code.blocks[block];
    const cost = costIn(costs, pane.event);
    const lines = boxLines(pane, block, changed);
    const position = (pane.hasOffsets ? '+' : 'row ') + pane.positionOf(first);
    const name = dotted(extraOf(pane.code.rows[first]).label || position,
        pane.loopsAt.has(first) && 'loop');
    const characters = Math.max(name.length + 9, ...lines.map(([text]) => text.length));
    const title = cost ? pane.explain(cost, pane.event) : '';
    const box = element('a', {class: 'box', href: pane.linkToRow(first), title},
        element('div', 'box-title', name, cost && element('b', '', costText(cost))),
        ...lines.map(([text, kind]) => element('div', kind, text)));
    return {
        box: styled(box, {'--heat': cost ? Math.sqrt(cost[1] / peak) : 0}),
        width: Math.min(characters, MAX_BOX_CHARACTERS) * CHARACTER_WIDTH + BOX_FRAME.width,
        height: lines.length * BOX_LINE_HEIGHT + BOX_FRAME.height,
    };
}

/**
 * Where an edge to or from `other` meets a box.
 * @param {Spot} spot @param {Spot} other @param {boolean} upward
 */
function portOf(spot, other, upward) {
    const room = Math.max(0, spot.width / 2 - 22);
    const lean = Math.max(-room, Math.min(room, (other.x - spot.x) / 3));
    return spot.x + lean + (upward && spot.width ? 12 : 0);
}

/** @param {{spots: Spot[], upward: boolean}} route @param {Spot[][]} layers */
function edgePath({spots, upward}, layers) {
    if (spots.length === 1) {
        const [{x, y, width, height}] = spots;
        return `M${x + width / 2} ${y + height - 10}h9q6 0 6 -6V${y + 16}q0 -6 -6 -6h-9` +
            'm5 -4l-5 4l5 4';
    }
    let path = '';
    for (let i = 1; i < spots.length; i++) {
        const [top, bottom] = [spots[i - 1], spots[i]];
        const [from, to] = [portOf(top, bottom, upward), portOf(bottom, top, upward)];
        const floor = top.y + Math.max(...layers[top.layer].map(({height}) => height));
        const middle = (floor + bottom.y) / 2;
        if (i === 1)
            path = `M${from} ${top.y + top.height}${upward ? 'm-4 5l4 -5l4 5m-4 -5' : ''}`;
        path += `V${floor}C${from} ${middle} ${to} ${middle - 4} ${to} ${bottom.y - 4}v4`;
    }
    return path + (upward ? '' : 'm-4 -5l4 5l4 -5');
}

/** @param {Pane} pane */
function drawGraph(pane) {
    const {blocks, total, hottest, peak} = chooseBlocks(pane);
    const changed = changedRows(pane);
    const made = blocks.map(block => boxOf(pane, block, peak, changed));
    /** @type {[number, number][]} */
    const edges = [];
    blocks.forEach((block, from) => pane.code.blocks[block].next.forEach(
        next => blocks.includes(next) && edges.push([from, blocks.indexOf(next)])));
    const {boxes, routes, layers, width, height} = layGraph(made, edges);
    const lines = shape('svg', {width, height, 'aria-hidden': 'true'}, ...routes.map((route, i) => {
        const [from, to] = edges[i].map(box => blocks[box]);
        const kind = route.upward || from === to ? 'back' : to === from + 1 ? 'onward' : '';
        return shape('path', {class: `edge ${kind}`, d: edgePath(route, layers)});
    }));
    made.forEach(({box}, i) => styled(box, {
        left: `${boxes[i].x - boxes[i].width / 2}px`,
        top: `${boxes[i].y}px`,
        width: `${boxes[i].width}px`,
        height: `${boxes[i].height}px`,
    }));
    const chosen = pane.side === place.side && blocks.indexOf(pane.blockOf[place.row]);
    const focus = boxes[chosen !== false && chosen >= 0 ? chosen : blocks.indexOf(hottest)];
    const drawing = styled(element('div', 'graph', lines, ...made.map(({box}) => box)),
        {width: `${width}px`});
    return {drawing, width, focus, count: blocks.length, total};
}

/** @param {HTMLElement} holder @param {Pane} pane */
function addGraph(holder, pane) {
    const {drawing, width, focus, count, total} = drawGraph(pane);
    const name = page.sides.length > 1 && dotted(sideLabel(pane.side), page.sides[pane.side].name);
    const scroller = element('div', 'scroller', drawing);
    /** @param {number} wanted @param {number} x @param {number} y What stays in the middle. */
    const setZoom = (wanted, x, y) => {
        const zoom = Math.max(0.1, Math.min(2, wanted));
        graphZooms.set(pane.code, zoom);
        styled(drawing, {zoom});
        scroller.scrollTo(x * zoom - scroller.clientWidth / 2,
            y * zoom - scroller.clientHeight / 2);
    };
    /** @param {number} factor */
    const zoomBy = factor => {
        const {scrollLeft, scrollTop, clientWidth, clientHeight} = scroller;
        const zoom = graphZooms.get(pane.code) || 1;
        setZoom(zoom * factor, Math.min(width / 2 + scrollLeft / zoom,
            (scrollLeft + clientWidth / 2) / zoom), (scrollTop + clientHeight / 2) / zoom);
    };
    holder.append(element('section', '', element('div', 'graph-bar',
        element('span', '', dotted(name, count < total ?
            `the ${count} hottest of ${counted(total, 'block')}` : counted(total, 'block'))),
        button({'aria-label': 'Zoom out'}, () => zoomBy(1 / 1.25), '−'),
        button({'aria-label': 'Zoom in'}, () => zoomBy(1.25), '+')), scroller));
    return () => setZoom(graphZooms.get(pane.code) ||
        Math.max(MIN_FITTED_ZOOM, Math.min(1, scroller.clientWidth / width)),
    focus.x, focus.y + focus.height / 2);
}

/** @param {HTMLElement} stage */
export function showGraph(stage) {
    const panes = /** @type {Pane[]} */ (
        panesOf(place.item).filter(pane => pane && pane.code.blocks.length));
    const holder = element('div', 'graphs');
    refill(stage, panes.length ? holder : element('p', 'empty', 'There is no code to draw.'));
    panes.map(pane => addGraph(holder, pane)).forEach(fit => fit());
    refill(part('details'), element('span', 'muted',
        'A block leads to its code. Dashed edges fall through; bold ones close a loop.'));
}
