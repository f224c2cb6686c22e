// The flame graph, callers on top. With two sides, colour and a sign show what changed.
import {isDiff, itemOf, page} from './data.js';
import {counted, element, part, refill, styled, trend} from './dom.js';
import {linkTo, place} from './place.js';

/** @typedef {import('./data.js').Frame} Frame */

const FRAME_HEIGHT = 21;
/** Of the graph's width; narrower frames appear on zooming. */
const MIN_FRAME_WIDTH = 0.002;
const MIN_NAMED_WIDTH = 0.03;
/** A change smaller than this part of the frame, or of the whole, is drawn as none. */
const MIN_FRAME_CHANGE = {ofFrame: 0.03, ofWhole: 0.01};

const {names, frames} = page.flame || {names: [], frames: []};
/** @param {Frame} frame */
function costsOfFrame([, , ...costs]) {
    return costs;
}

/**
 * Both sides count, so that what only one of them has is drawn too.
 * @param {Frame} frame
 */
function frameWeight(frame) {
    return costsOfFrame(frame).reduce((sum, [, weight]) => sum + weight, 0);
}

/** Each frame's weight without that of its callees. */
const ownWeights = frames.map(frameWeight);
frames.slice(1).forEach(frame => ownWeights[frame[0]] -= frameWeight(frame));

/**
 * New less base, as a part of the whole.
 * @param {Frame} frame
 */
function frameChange(frame) {
    const [base, now] = costsOfFrame(frame).map(([, weight]) => weight);
    const change = isDiff ? 2 * (now - base) / frameWeight(frames[0]) : 0;
    return Math.abs(change) >= MIN_FRAME_CHANGE.ofWhole &&
        Math.abs(now - base) >= MIN_FRAME_CHANGE.ofFrame * base ? change : 0;
}

const frameHeats = isDiff ? frames.map(frame => Math.abs(frameChange(frame))) : ownWeights;
const peakFrameHeat = frameHeats.reduce((most, heat) => Math.max(most, heat), 0) || 1;

/**
 * The link to the frame's code, or ''.
 * @param {import('./data.js').Identity} identity
 */
function linkToFrame(identity) {
    const item = page.sides.map((_, side) => itemOf(side, identity)).reverse()
        .find(found => found >= 0) ?? -1;
    return item < 0 ? '' : linkTo({view: 'code', item, side: 0, row: -1});
}

/** @param {number} index */
function frameElement(index) {
    const frame = frames[index];
    const [name] = names[frame[1]];
    const costs = costsOfFrame(frame);
    const figures = costs.map(([, , text]) => text).join(' → ');
    const counts = costs.map(([samples]) => counted(samples, 'sample')).join(' → ');
    const about = `${name}\n${figures} · ${counts}`;
    const change = frameChange(frame);
    const href = index ? linkToFrame(names[frame[1]]) : '';
    const tone = isDiff ? ['better', '', 'worse'][Math.sign(change) + 1] : href && 'has-code';
    const zoom = linkTo({zoom: index});
    const made = element('div', {class: `frame ${tone}`, title: about}, trend(change),
        element('a', {class: href ? 'frame-name opens' : 'frame-name', href: href || zoom}, name),
        element('a', {class: 'frame-cost', href: zoom, 'aria-label': `Zoom to ${name}`}, figures));
    made.addEventListener('focusin', () => refill(part('details'), about.replace('\n', ' · ')));
    return styled(made, {'--heat': Math.sqrt(Math.max(0, frameHeats[index]) / peakFrameHeat)});
}

/**
 * Where each frame lies.
 * @param {number} zoomedFrame It fills the width, and so do its callers.
 */
function layFrames(zoomedFrame) {
    const whole = frameWeight(frames[zoomedFrame]);
    const callers = new Set();
    for (let frame = zoomedFrame; frame >= 0; frame = frames[frame][0])
        callers.add(frame);
    /** @type {Map<number, {left: number, width: number, depth: number, used: number}>} */
    const laid = new Map();
    frames.forEach((frame, index) => {
        const parent = laid.get(frame[0]);
        const depth = parent ? parent.depth + 1 : 0;
        const width = frameWeight(frame) / whole;
        if (callers.has(index)) {
            laid.set(index, {left: 0, width: 1, depth, used: 0});
        } else if (parent && (frame[0] === zoomedFrame || !callers.has(frame[0]))) {
            if (width >= MIN_FRAME_WIDTH)
                laid.set(index, {left: parent.left + parent.used, width, depth, used: 0});
            parent.used += width;
        }
    });
    return laid;
}

/** @param {HTMLElement} stage */
export function showFlame(stage) {
    const graph = element('div', 'flame');
    let deepest = 0;
    for (const [index, {left, width, depth}] of layFrames(place.zoom)) {
        const made = styled(frameElement(index),
            {left: `${left * 100}%`, width: `${width * 100}%`, top: `${depth * FRAME_HEIGHT}px`});
        made.classList.toggle('narrow', width < MIN_NAMED_WIDTH);
        made.classList.toggle('zoomed', index === place.zoom);
        graph.append(made);
        deepest = Math.max(deepest, depth);
    }
    const hadFocus = stage.contains(document.activeElement);
    refill(stage, element('div', 'scroller',
        styled(graph, {height: `${(deepest + 1) * FRAME_HEIGHT}px`})));
    const zoomed = /** @type {HTMLElement} */ (stage.querySelector('.zoomed .frame-cost'));
    zoomed.scrollIntoView({block: 'nearest'});
    if (hadFocus)
        zoomed.focus();
    refill(part('details'), element('span', 'muted',
        isDiff ? 'Width is both sides together; ▲ costs more in new, ▼ less. ' :
            'Colour shows a function’s own cost. ',
        'An underlined name leads to its code. The rest of a frame zooms, and Esc zooms out.'));
}
