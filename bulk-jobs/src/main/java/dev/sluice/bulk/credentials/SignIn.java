package dev.sluice.bulk.credentials;

import dev.sluice.core.http.OutboundRequest;
import dev.sluice.core.secret.Redactor;
import java.util.List;

/** The header that signs a call in, and what takes its secrets out of the reply. */
public final class SignIn {
    public final Redactor redactor;
    private final String header;
    private final String value;
    private volatile boolean accepted;

    SignIn(String header, String value, List<String> secrets) {
        this.header = header;
        this.value = value;
        this.redactor = new Redactor(secrets);
    }

    public OutboundRequest applyTo(OutboundRequest request) {
        return request.with(header, value);
    }

    public void noteAccepted() {
        accepted = true;
    }

    boolean wasAccepted() {
        return accepted;
    }
}
