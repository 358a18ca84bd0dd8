// Who is signed in, and which tenant an admin is looking at.
export const session = { known: false, user: null, viewing: sessionStorage.getItem('tenant') ?? '', onChange() {} };

export function setUser(user) {
  Object.assign(session, { known: true, user }).onChange();
}

export function view(tenant) {
  sessionStorage.setItem('tenant', tenant);
  Object.assign(session, { viewing: tenant }).onChange();
}

export const isAdmin = () => session.user.admin;
export const can = (scope) => session.user.scopes.includes(scope);

/** Empty while an admin looks at every tenant. */
export const currentTenant = () => session.user?.tenant ?? session.viewing;
