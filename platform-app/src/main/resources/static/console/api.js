import { currentTenant } from './session.js';
import { request, VERSION } from './transport.js';

/** Builds a path in which every interpolated name is one segment. */
export const path = (parts, ...names) => String.raw({ raw: parts }, ...names.map(encodeURIComponent));

/** Leaves out empty parameters, and repeats one whose value is an array. */
export function query(parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== '')).toString();
  return text && `?${text}`;
}

const CHANGES_NOTHING = /\/(preview|columns|test-read|query|discoveries)$/;

const WORKBOOK = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

function fileHeaders({ name }) {
  if (/\.xlsx$/i.test(name)) return { 'Content-Type': WORKBOOK };
  if (/\.ya?ml$/i.test(name)) return { 'Content-Type': 'application/yaml' };
  const plain = name.replace(/\.gz$/i, '');
  const type = /\.(ndjson|jsonl)$/i.test(plain) ? 'application/x-ndjson' : /\.json$/i.test(plain) ? 'application/json' : 'text/csv';
  return { 'Content-Type': type, ...(plain !== name && { 'Content-Encoding': 'gzip' }) };
}

/** The REST API, for one tenant or, with an empty name, for all that the key may see. */
export function api(tenant = currentTenant()) {
  const call = (method, route, body, parameters, headers) =>
    request(method, `/api/v1${route}${query(parameters)}`, {
      body,
      headers: { ...(tenant && { 'Sluice-Tenant': tenant }), ...(body instanceof File && fileHeaders(body)), ...headers },
      changes: method !== 'GET' && !parameters?.dryRun && !CHANGES_NOTHING.test(route),
    });
  const get = (route, parameters) => call('GET', route, undefined, parameters);
  return {
    get,
    items: async (route, parameters) => (await get(route, { limit: 1000, ...parameters })).items,
    /** Every name of a list, however long. */
    async names(route) {
      const names = [];
      for (let page = { next: '' }; page.next != null; ) {
        page = await get(route, { limit: 1000, cursor: page.next });
        names.push(...page.items.map(({ name }) => name));
      }
      return names;
    },
    /** Adds a setting, or replaces the one that `get` gave as `read`. It never overwrites what someone else has saved. */
    save: (route, body, read, parameters) =>
      call('PUT', route, body, parameters, read ? { 'If-Match': read[VERSION] } : { 'If-None-Match': '*' }),
    /** Submits items. `what` says which, so that trying again after a lost reply finds the first group and makes no second. */
    async submit(items, parameters, what) {
      const slot = `submission ${JSON.stringify([tenant, parameters.action, what])}`;
      if (!sessionStorage.getItem(slot)) sessionStorage.setItem(slot, crypto.getRandomValues(new Uint32Array(4)).join('-'));
      const group = await call('POST', '/task-groups', items, parameters, { 'Idempotency-Key': sessionStorage.getItem(slot) }).catch(
        (error) => {
          if (error.type !== 'idempotency-key-reused') throw error;
          sessionStorage.removeItem(slot);
          throw new Error(
            'An earlier try was accepted after all, with other settings. Find it under Task groups. Submitting again now sends the items a second time.',
          );
        },
      );
      sessionStorage.removeItem(slot);
      return group;
    },
    put: (route, body, parameters) => call('PUT', route, body, parameters),
    post: (route, body, parameters) => call('POST', route, body, parameters),
    patch: (route, body, parameters) => call('PATCH', route, body, parameters),
    delete: (route, parameters) => call('DELETE', route, undefined, parameters),
    link: (route, parameters) => `/api/v1${route}${query({ ...parameters, 'sluice-tenant': tenant })}`,
  };
}
