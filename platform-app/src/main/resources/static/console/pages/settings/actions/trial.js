import { api } from '../../../api.js';
import { literal } from '../../../format.js';
import { html } from '../../../lib.js';
import { currentTenant } from '../../../session.js';
import { ask } from '../../../ui/dialog.js';
import { tenantNames } from '../../../ui/fields.js';
import { badge } from '../../../ui/parts.js';

function requestText({ method, url, headers, body, text, html: markup, writes, ...message }) {
  if (writes) return writes.map(({ device, point, value, error }) => `${device} / ${point}: ${error ?? JSON.stringify(value)}`).join('\n');
  const lines = Object.entries(headers ?? message).map(([name, value]) => `${name}: ${value}`);
  return [...(method ? [`${method} ${url}`] : []), ...lines, '', body ?? text ?? '', markup ?? ''].join('\n').trim();
}

/** The requests of a preview. */
export const Requests = ({ requests }) => requests.map((request) => html`<pre>${requestText(request)}</pre>`);

/** A trial that has not ended is cancelled, so that it isn't retried after the person has gone. */
async function send(client, action, item) {
  const route = `/task-groups/${(await client.submit([item], { action, name: 'Trial', priority: 'high' }, item)).id}`;
  const { finishedAt } = await client.get(route, { wait: '8s' });
  if (!finishedAt) await client.post(`${route}/cancel`).catch(() => {});
  const [{ status, errorCode, error, rule, response }] = await client.get(`${route}/results`);
  return html`<div>
    <p>${badge(status)} ${error && `${errorCode}: ${error}`}${rule && `By ${rule}.`}</p>
    ${['pending', 'cancelled'].includes(status) && html`<p>The item had no outcome after 8 seconds, so it gets no further attempt.</p>`}
    ${response != null && html`<pre>${literal(response)}</pre>`}
  </div>`;
}

/** Only those who may use the action. */
async function tenantFor({ name, tenants }) {
  const mayUse = (tenant) => tenants.includes('*') || tenants.includes(tenant);
  if (currentTenant() && mayUse(currentTenant())) return null;
  const options = (await tenantNames()).filter(mayUse);
  if (!options.length) throw new Error(`No tenant may use ${name}. Edit it, and choose one.`);
  return { name: 'tenant', label: 'Tenant', options, required: true };
}

export async function tryAction(action) {
  const used = [...JSON.stringify(action).matchAll(/{{\s*item\.([^{}]+?)\??\s*}}/g)].map((match) => match[1]);
  const fields = Object.fromEntries([...used, action.orderBy].filter(Boolean).map((name) => [name, '']));
  ask({
    title: `Try ${action.name}`,
    text: 'This sends one real item, as a task group named Trial.',
    fields: [await tenantFor(action), { name: 'item', label: 'Item', type: 'pairs', typed: true, nested: true, value: fields }],
    review: {
      label: 'Preview',
      async action({ tenant, item = {} }) {
        const { items, requests = [] } = await api(tenant).post('/task-groups/preview', [item], { action: action.name });
        return requests.length ? html`<${Requests} requests=${requests} />` : html`<pre>${literal(items[0])}</pre>`;
      },
    },
    submit: 'Send',
    action: ({ tenant, item = {} }) => send(api(tenant), action.name, item),
  });
}
