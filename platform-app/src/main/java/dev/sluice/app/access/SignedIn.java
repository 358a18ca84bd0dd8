package dev.sluice.app.access;

import dev.sluice.core.access.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;

/** A caller as Spring Security holds it. */
public final class SignedIn extends AbstractAuthenticationToken {
    static final String ADMIN = "admin";

    static final String TENANT_PARAMETER = "sluice-tenant";

    private static final long serialVersionUID = 1;

    private final transient Caller caller;

    SignedIn(Caller caller) {
        super(caller.isAdmin() ? AuthorityUtils.createAuthorityList(ADMIN) : AuthorityUtils.NO_AUTHORITIES);
        this.caller = caller;
        setAuthenticated(true);
    }

    /** The caller of the present request. */
    public static Optional<Caller> caller() {
        return SecurityContextHolder.getContext().getAuthentication() instanceof SignedIn signedIn
                ? Optional.of(signedIn.caller)
                : Optional.empty();
    }

    /** Whether this is the parameter by which the console's download links, which can't set a header, name a tenant. */
    public static boolean isTenantParameter(String name, HttpServletRequest request) {
        return name.equals(TENANT_PARAMETER) && request.getMethod().equals("GET") && !SignInFilter.hasKey(request);
    }

    @Override
    public Object getPrincipal() {
        return caller.actor();
    }

    @Override
    public @Nullable Object getCredentials() {
        return null;
    }
}
