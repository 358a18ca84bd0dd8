package dev.sluice.app.admission;

import static java.util.Objects.requireNonNull;

import dev.sluice.app.access.SignedIn;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.budget.RequestTurn;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.tomcat.autoconfigure.TomcatServerProperties;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Holds each request to its tenant's allowances. Health probes pass, and some of Tomcat's threads are always left for them. */
@Component
class AdmissionFilter extends OncePerRequestFilter {
    private static final int THREADS_FOR_A_TENANT = 256;
    private static final int THREADS_KEPT_FREE = LeftoverBodies.AT_ONCE + 32;
    private static final TenantId NOT_SIGNED_IN = new TenantId(-1);
    private static final Duration PATIENCE_FOR_MEMORY = Duration.ofSeconds(1);
    private static final String PACE = ClientPace.class.getName();

    private final Allowance threads;
    private final Allowance memory;
    private final OpenUploads uploads;
    private final Turns turns;
    private final HandlerExceptionResolver problems;
    private final Duration grace;

    AdmissionFilter(
            TomcatServerProperties tomcat,
            MemoryBudget budget,
            OpenUploads uploads,
            Turns turns,
            @Qualifier("handlerExceptionResolver") HandlerExceptionResolver problems) {
        int perNode = Math.max(
                tomcat.getThreads().getMax() - THREADS_KEPT_FREE,
                tomcat.getThreads().getMax() / 2);
        this.threads = new Allowance(
                "too-many-requests",
                count -> count + " requests under way",
                perNode,
                tenant -> Math.min(THREADS_FOR_A_TENANT, perNode / 2));
        this.memory = budget.of(MemoryUse.REQUESTS);
        this.uploads = uploads;
        this.turns = turns;
        this.problems = problems;
        this.grace = requireNonNull(tomcat.getConnectionTimeout());
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return request.getServletPath().startsWith("/actuator/health");
    }

    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        var held = new ArrayDeque<Runnable>();
        try {
            if (request.getAttribute(PACE) instanceof Admitted earlier) {
                readmit(earlier, held);
                chain.doFilter(request, response);
                return;
            }
            ClientPace pace;
            try {
                pace = admit(request, held);
            } catch (InterruptedException | RuntimeException e) {
                problems.resolveException(request, response, null, e);
                return;
            }
            chain.doFilter(new PacedRequest(request, pace), new PacedResponse(response, pace));
        } finally {
            held.forEach(Runnable::run);
        }
    }

    private ClientPace admit(HttpServletRequest request, Deque<Runnable> held) throws InterruptedException {
        Optional<Caller> caller = SignedIn.caller();
        TenantId tenant = caller.map(Caller::account).orElse(NOT_SIGNED_IN);
        // An admin must get through to a tenant that has used up its own.
        boolean admin = caller.filter(Caller::isAdmin).isPresent();
        TenantId sender = admin ? Caller.NO_TENANT : tenant;

        held.push(threads.takeOne(sender)::close);
        if (caller.isPresent() && OpenUploads.isUpload(request)) {
            held.push(uploads.begin(tenant)::close);
        }
        Turns.Turn turn = turns.take(sender);
        held.push(turn::close);
        RequestTurn.begin(turn::close);
        held.push(RequestTurn::end);
        // After the turn, so that only the requests that run can pass the check together. A tenant that holds nothing
        // always passes.
        Allowance.Claim replyMemory = memory.claim(sender);
        boolean mayDownload =
                caller.isPresent() && !admin && request.getMethod().equals("GET");
        if (mayDownload && memory.heldBy(sender) > 0) {
            replyMemory.awaitRoom(PATIENCE_FOR_MEMORY);
        }
        held.push(RequestMemory.open(memory.claim(tenant))::close);

        var pace = new ClientPace(grace, replyMemory, mayDownload);
        pace.enter(turn);
        held.push(pace::leave);
        request.setAttribute(PACE, new Admitted(sender, pace));
        return pace;
    }

    /** The answer to a request that waited is there, so it can't be refused. */
    private void readmit(Admitted earlier, Deque<Runnable> held) {
        Allowance.Claim thread = threads.claim(earlier.sender());
        thread.force(1);
        held.push(thread::close);
        earlier.pace().enter(null);
        held.push(earlier.pace()::leave);
    }

    private record Admitted(TenantId sender, ClientPace pace) {}
}
