// Lays a directed graph out in layers, from the top down.

/** @typedef {{width: number, height: number}} Size */
/**
 * @typedef {object} Spot A box, or a point of an edge that passes through a layer.
 * @property {number} width
 * @property {number} height
 * @property {number} layer
 * @property {number} x Of its middle.
 * @property {number} y Of its top.
 * @property {Spot[]} above
 * @property {Spot[]} below
 */

const GAP_ACROSS = 22;
const GAP_DOWN = 38;
const SWEEPS = 8;

/** @param {Size} size @param {number} layer @returns {Spot} */
function spotOf({width, height}, layer) {
    return {width, height, layer, x: 0, y: 0, above: [], below: []};
}

/**
 * Boxes in an order in which only the edges that close a loop lead backward.
 * @param {number} count @param {[number, number][]} edges
 */
function flowOrder(count, edges) {
    const seen = new Set();
    /** @type {number[]} */
    const order = [];
    /** @param {number} box */
    const walk = box => {
        if (seen.has(box))
            return;
        seen.add(box);
        edges.filter(([from]) => from === box).reverse().forEach(([, to]) => walk(to));
        order.unshift(box);
    };
    for (let box = 0; box < count; box++)
        walk(box);
    return order;
}

/**
 * Moves a layer's spots as near to their neighbours' middle as they can get without overlapping.
 * @param {Spot[]} layer @param {(spot: Spot) => Spot[]} neighbours @param {boolean} reorder
 */
function settle(layer, neighbours, reorder) {
    for (const spot of layer) {
        const others = neighbours(spot);
        if (others.length)
            spot.x = others.reduce((sum, {x}) => sum + x, 0) / others.length;
    }
    if (reorder)
        layer.sort((a, b) => a.x - b.x);
    // Spots that would overlap form a group, which sits at the mean of its members' wishes.
    /** @type {{first: number, count: number, sum: number}[]} */
    const groups = [];
    let reach = 0;
    const packed = layer.map(({width}) => (reach += width + GAP_ACROSS) - width / 2);
    layer.forEach(({x}, first) => {
        let group = {first, count: 1, sum: x - packed[first]};
        for (let last; (last = groups[groups.length - 1]) &&
            last.sum / last.count > group.sum / group.count; groups.pop())
            group = {first: last.first, count: last.count + group.count, sum: last.sum + group.sum};
        groups.push(group);
    });
    for (const {first, count, sum} of groups) {
        for (let i = first; i < first + count; i++)
            layer[i].x = packed[i] + sum / count;
    }
}

/** @param {Spot[][]} layers @returns {Size} */
function position(layers) {
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
        const reorder = sweep < SWEEPS / 2;
        layers.forEach(layer => settle(layer, spot => spot.above, reorder));
        [...layers].reverse().forEach(layer =>
            settle(layer, spot => reorder ? spot.below : [...spot.above, ...spot.below], reorder));
    }
    const spots = layers.flat();
    const left = spots.reduce((least, {x, width}) => Math.min(least, x - width / 2), Infinity);
    let y = GAP_DOWN / 2;
    for (const layer of layers) {
        const height = Math.max(...layer.map(spot => spot.height));
        for (const spot of layer)
            Object.assign(spot, {x: spot.x - left + GAP_DOWN, y, height: spot.height || height});
        y += height + GAP_DOWN;
    }
    const right = spots.reduce((most, {x, width}) => Math.max(most, x + width / 2), 0);
    return {width: right + GAP_DOWN, height: y};
}

/**
 * Gives each box its spot, and each edge the spots that it visits, from the top down.
 * @param {Size[]} sizes @param {[number, number][]} edges
 */
export function layGraph(sizes, edges) {
    const order = flowOrder(sizes.length, edges);
    const boxes = sizes.map(size => spotOf(size, 0));
    const downward = edges.map(([from, to]) =>
        order.indexOf(from) <= order.indexOf(to) ? [from, to] : [to, from]);
    for (const box of order) {
        for (const [top, bottom] of downward.filter(([from, to]) => from === box && to !== box))
            boxes[bottom].layer = Math.max(boxes[bottom].layer, boxes[top].layer + 1);
    }
    /** @type {Spot[][]} */
    const layers = [];
    /** @param {Spot} spot */
    const enter = spot => (layers[spot.layer] = layers[spot.layer] || []).push(spot);
    boxes.forEach(enter);
    const routes = downward.map(([top, bottom], edge) => {
        const spots = [boxes[top]];
        for (let layer = boxes[top].layer + 1; layer <= boxes[bottom].layer; layer++) {
            const last = spots[spots.length - 1];
            const spot = layer < boxes[bottom].layer ? spotOf({width: 0, height: 0}, layer) :
                boxes[bottom];
            if (spot !== boxes[bottom])
                enter(spot);
            last.below.push(spot);
            spot.above.push(last);
            spots.push(spot);
        }
        return {spots, upward: top !== edges[edge][0]};
    });
    return {boxes, routes, ...position(layers), layers};
}
