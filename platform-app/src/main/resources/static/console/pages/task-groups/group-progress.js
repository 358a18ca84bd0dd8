import { ago, count, span, words } from '../../format.js';
import { html } from '../../lib.js';
import { useRate } from '../../live.js';
import { session } from '../../session.js';
import { badge } from '../../ui/parts.js';

const REASONS = {
  'rate-limit': 'Held by its rate limit',
  'concurrency-limit': 'Held by its concurrency limit',
  'retry-after': 'The target asked to wait',
  quota: 'Its quota is used up',
  'target-down': 'The target is down',
  'resource-paused': 'An admin paused its resource',
  queued: 'Waiting for a worker, or for similar groups to end',
  'credentials-refused': 'Its credentials are missing or refused, or are now for another account',
  'too-many-failures': 'Too many items have failed',
  retrying: 'Waiting to retry',
  loading: 'Its items are being loaded',
  'earlier-group': 'Waiting for the items of an earlier group',
  'load-failed': 'Its items could not all be loaded. Resume it to try again from there',
  'no-worker': 'No worker is pulling its jobs',
  'outside-window': 'Outside the hours in which it may send',
  restored: 'The database went back in time, so these writes may have run already. Check the equipment before you resume',
};

function intake({ open, pending, closedReason, source, after, loadError, total }) {
  if (!open) return closedReason && 'Sluice closed it, because it was left open for too long';
  if (!source && !after) return `Open for more items${pending === 0 ? ', and waiting for them' : ''}`;
  return `${count(total)} loaded from ${source ?? 'the earlier group'} so far${loadError ? `. Then ${loadError}` : ''}`;
}

export function GroupStatus({ group }) {
  const { status, waitingReason, waitingUntil, startAt } = group;
  // The stored reason is from before the outage.
  if (session.down.length > 0 && ['running', 'queued'].includes(status))
    return html`${badge(status)}<small>Held up: ${session.down.join(' and ')} not answering</small>`;
  const why =
    status === 'scheduled'
      ? html`Starts ${ago(startAt)}`
      : waitingReason && html`${REASONS[waitingReason] ?? words(waitingReason)}${waitingUntil && html`. It goes on ${ago(waitingUntil)}`}`;
  return html`${badge(status)}${[why, intake(group)].map((note) => note && html`<small>${note}</small>`)}`;
}

export function Progress({ group }) {
  const done = group.succeeded + group.failed;
  // Until a second reading comes, the average of the first round stands in.
  const rate = useRate(done) ?? (group.round === 1 && (1000 * done) / Math.max(1000, Date.now() - Date.parse(group.startedAt)));
  const pace =
    group.status === 'running' && !session.down.length && rate && !group.open
      ? ` · ${count(rate)}/s · ${span((1000 * group.pending) / rate)} left`
      : '';
  const share = (part) => ({ width: `${(100 * group[part]) / group.total}%` });
  return html`<div class="progress" role="progressbar" aria-label="Progress" aria-valuenow=${done} aria-valuemax=${group.total}>
      ${['succeeded', 'failed', 'cancelled'].map((part) => group[part] > 0 && html`<span class=${part} style=${share(part)}></span>`)}
    </div>
    <small>${count(done)} of ${count(group.total)}${group.failed > 0 && html` · <b class="wrong">${count(group.failed)} failed</b>`}${group.cancelled > 0 && ` · ${count(group.cancelled)} cancelled`}${pace}</small>`;
}
