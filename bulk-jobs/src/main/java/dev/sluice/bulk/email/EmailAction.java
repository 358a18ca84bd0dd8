package dev.sluice.bulk.email;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.template.Previewable;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.access.Tenant;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.springframework.mail.MailAuthenticationException;
import org.springframework.mail.MailSendException;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.MimeMessageHelper;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Sends a message for each item. Those of a batch share a connection. */
public final class EmailAction implements BulkAction, Previewable {
    public static final String TYPE = "email";

    private final JavaMailSender server;
    private final MessageTemplate template;
    private final Map<String, String> secrets;

    public EmailAction(JavaMailSender server, MessageTemplate template, Map<String, String> secrets) {
        this.server = server;
        this.template = template;
        this.secrets = secrets;
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public List<ItemProblem> check(Tenant tenant, JsonNode item) {
        return UnusableItemException.problemsOf(() -> template.fill(Values.forCheck(tenant, secrets, item)));
    }

    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        List<ItemResult> results = new ArrayList<>();
        Map<MimeMessage, Integer> places = new LinkedHashMap<>();
        for (Item item : call.items()) {
            try {
                places.put(compose(call, item), results.size());
                results.add(ItemResult.succeeded());
            } catch (UnusableItemException e) {
                results.add(e.asResult());
            }
        }
        send(places.keySet())
                .forEach((message, failure) ->
                        results.set(requireNonNull(places.get(message)), SmtpFailures.explain(failure)));
        return CompletableFuture.completedFuture(results);
    }

    @Override
    public JsonNode preview(ActionCall call) {
        MessageTemplate.Message message =
                template.fill(Values.of(call, call.items().get(0)));
        return JsonNodeFactory.instance
                .objectNode()
                .put("from", message.from().toUnicodeString())
                .put(
                        "to",
                        message.to().stream()
                                .map(InternetAddress::toUnicodeString)
                                .collect(Collectors.joining(", ")))
                .put("subject", message.subject())
                .put("text", message.text());
    }

    /** Returns why each message failed that did. */
    private Map<Object, Exception> send(Set<MimeMessage> messages) {
        try {
            server.send(messages.toArray(MimeMessage[]::new));
            return Map.of();
        } catch (MailSendException e) {
            return e.getFailedMessages();
        } catch (MailAuthenticationException e) {
            return messages.stream().collect(Collectors.toMap(message -> message, message -> e));
        }
    }

    private MimeMessage compose(ActionCall call, Item item) {
        MessageTemplate.Message filled = template.fill(Values.of(call, item));
        String sender = filled.from().getAddress();
        MimeMessage message = server.createMimeMessage();
        try {
            MimeMessageHelper parts = new MimeMessageHelper(message, UTF_8.name());
            parts.setFrom(filled.from());
            parts.setTo(filled.to().toArray(InternetAddress[]::new));
            parts.setSubject(filled.subject());
            parts.setText(filled.text());
            // The same on every attempt, so that a mailbox can drop a repeat.
            message.setHeader("Message-ID", "<" + item.id() + sender.substring(sender.indexOf('@')) + ">");
            if (call.traceparent().isPresent()) {
                message.setHeader("traceparent", call.traceparent().get());
            }
            return message;
        } catch (MessagingException e) {
            throw new IllegalStateException(e);
        }
    }
}
