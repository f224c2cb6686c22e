// The runs behind a verdict: a dot for each, and a stroke at each side's mean.
import {sideLabel} from './data.js';
import {shape} from './dom.js';

const PLOT = {width: 300, left: 44, right: 228, rowHeight: 17};

/** @param {import('./data.js').Plot} plot */
export function drawPlot({runs, means}) {
    const values = runs.flat().map(([value]) => value);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    // The axis spans at least a tenth of the cost, so that mere jitter does not look like a gap.
    const span = Math.max(most - least, most / 10) || 1;
    /** @param {number} value */
    const xOf = value =>
        PLOT.left + (PLOT.right - PLOT.left) * (0.5 + (value - (least + most) / 2) / span);
    const sides = [0, 1].map(sideLabel);
    const about = sides.map((name, side) => `${name}: ${runs[side].map(run => run[1]).join(', ')}`);
    return shape('svg', {class: 'plot', width: PLOT.width, height: 2 * PLOT.rowHeight, role: 'img',
        'aria-label': `Cost of each run. ${about.join('. ')}`},
    ...sides.map((name, side) => {
        const y = (side + 0.5) * PLOT.rowHeight;
        return shape('g', name.toLowerCase(),
            shape('text', {x: 0, y}, name),
            shape('path', {class: 'axis', d: `M${PLOT.left - 6} ${y}H${PLOT.right + 6}`}),
            ...runs[side].map(([value, text], run) => shape('circle',
                {cx: xOf(value), cy: y, r: 3.2}, shape('title', '', `Run ${run + 1}: ${text}`))),
            shape('path', {class: 'mean', d: `M${xOf(means[side][0])} ${y - 7}v14`}),
            shape('text', {x: PLOT.width, y, 'text-anchor': 'end'}, means[side][1]));
    }));
}
