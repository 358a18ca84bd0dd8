// Runs a task group, then pushes a value and pulls it. It reads SLUICE_URL and SLUICE_KEY.
import createClient from 'openapi-fetch';
import type { components, paths } from './target/api.js';

const api = createClient<paths>({ baseUrl: process.env.SLUICE_URL, headers: { Authorization: `Bearer ${process.env.SLUICE_KEY}` } });

async function ok<T>(request: Promise<{ data?: T; error?: components['schemas']['Problem'] }>): Promise<T> {
  const { data, error } = await request;
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

// What an admin would send to register an action, and to clear a webhook's secret.
export const action: components['schemas']['Registration'] = {
  type: 'http',
  url: 'https://mailer.example/send',
  secret: 'a-secret-that-signs-each-call',
  itemSchema: { type: 'object', required: ['to'] },
};
export const tenant: components['schemas']['TenantBody'] = { webhookSecret: null };

const items = [{ to: 'a@mail.example' }, { to: 'b@mail.example' }];
const { id } = await ok(api.POST('/api/v1/task-groups', { params: { query: { action: 'send-message' } }, body: items }));
const finished = await ok(api.GET('/api/v1/task-groups/{id}', { params: { path: { id }, query: { wait: '60s' } } }));
console.log(`${finished.succeeded.toFixed()} succeeded`);

const group = { path: { name: 'heat', group: 'billing' } };
await ok(api.PUT('/api/v1/devices/{name}', { params: { path: { name: 'boiler' } }, body: { protocol: 'push' } }));
await ok(
  api.PUT('/api/v1/subscriptions/{name}', {
    params: { path: { name: 'heat' } },
    body: { points: [{ device: 'boiler', point: '*' }], deliveryReliability: 'both' },
  }),
);
await ok(api.PUT('/api/v1/subscriptions/{name}/groups/{group}', { params: group, body: { startFrom: 'earliest' } }));
await ok(api.POST('/api/v1/values', { body: [{ device: 'boiler', point: 'flow', value: 61.5 }] }));
const pulled = await ok(api.POST('/api/v1/subscriptions/{name}/groups/{group}/pull', { params: group, body: { consumer: 'me', wait: '30s' } }));
for (const value of pulled.deliveries.flatMap((delivery) => delivery.values)) console.log(`${value.point} is ${value.value}`);
