package dev.sluice.bulk.email;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.template.Previewable;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.access.Tenant;
import jakarta.activation.DataHandler;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeBodyPart;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.internet.MimePart;
import jakarta.mail.internet.MimeUtility;
import jakarta.mail.util.ByteArrayDataSource;
import java.io.UnsupportedEncodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.eclipse.angus.mail.smtp.SMTPMessage;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Sends a message for each item. */
public final class EmailAction implements BulkAction, Previewable {
    public static final String TYPE = "email";

    /** The field of a response that has the recipients whom a message did not reach. */
    public static final String REFUSED = "refused";

    private final MailServer server;
    private final MessageTemplate template;
    private final Map<String, String> secrets;

    public EmailAction(MailServer server, MessageTemplate template, Map<String, String> secrets) {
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

    /** When no session comes about, the messages that have gone keep their results, and the others share that one. */
    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        List<ItemResult> results = new ArrayList<>();
        try {
            for (Item item : call.items()) {
                results.add(send(call, item));
            }
        } catch (MailServer.NoSessionException e) {
            results.addAll(Collections.nCopies(call.items().size() - results.size(), e.result));
        }
        return CompletableFuture.completedFuture(results);
    }

    @Override
    public JsonNode preview(ActionCall call) {
        MessageTemplate.Message message =
                template.fill(Values.of(call, call.items().get(0), Map.of()));
        ObjectNode shown = JsonNodeFactory.instance
                .objectNode()
                .put("from", message.from().toUnicodeString())
                .put(
                        "to",
                        message.to().stream()
                                .map(InternetAddress::toUnicodeString)
                                .collect(Collectors.joining(", ")))
                .put("subject", message.subject());
        message.headers().forEach(shown::put);
        return shown.put("text", message.text()).put("html", message.html()).removeNulls();
    }

    private ItemResult send(ActionCall call, Item item) throws MailServer.NoSessionException {
        MimeMessage message;
        try {
            message = compose(call, item);
        } catch (UnusableItemException e) {
            return e.asResult();
        }
        Transport transport = server.take();
        try {
            transport.sendMessage(message, message.getAllRecipients());
            server.giveBack(transport);
            return ItemResult.succeeded();
        } catch (SendFailedException e) {
            server.giveBack(transport);
            boolean reachedSome = e.getValidSentAddresses() != null && e.getValidSentAddresses().length > 0;
            return reachedSome
                    ? ItemResult.succeeded(
                            JsonNodeFactory.instance.objectNode().set(REFUSED, SmtpFailures.refusedRecipients(e)))
                    : SmtpFailures.ofMessage(e);
        } catch (MessagingException e) {
            MailServer.discard(transport);
            return SmtpFailures.ofMessage(e);
        }
    }

    private MimeMessage compose(ActionCall call, Item item) {
        MessageTemplate.Message filled = template.fill(Values.of(call, item, Map.of()));
        String sender = filled.from().getAddress();
        var message = new SMTPMessage(server.session());
        message.setSendPartial(true);
        try {
            message.setFrom(filled.from());
            message.setRecipients(MimeMessage.RecipientType.TO, filled.to().toArray(InternetAddress[]::new));
            message.setSubject(filled.subject(), UTF_8.name());
            JsonNode file = item.value().path("attachment");
            // Only a file that Sluice has made, or any tenant could send any file under the operator's address.
            if (file.isObject() && call.submittedBy().startsWith("report ")) {
                attach(message, filled, file);
            } else {
                setContent(message, filled);
            }
            for (Map.Entry<String, String> header : filled.headers().entrySet()) {
                message.setHeader(header.getKey(), MimeUtility.encodeText(header.getValue(), UTF_8.name(), null));
            }
            if (call.traceparent().isPresent()) {
                message.setHeader("traceparent", call.traceparent().get());
            }
            message.saveChanges();
            // The same on every attempt, so that a mailbox can drop a repeat.
            message.setHeader("Message-ID", "<" + item.id() + sender.substring(sender.indexOf('@')) + ">");
            return message;
        } catch (MessagingException | UnsupportedEncodingException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void attach(MimeMessage message, MessageTemplate.Message filled, JsonNode file)
            throws MessagingException {
        var text = new MimeBodyPart();
        setContent(text, filled);
        var attachment = new MimeBodyPart();
        attachment.setDataHandler(new DataHandler(new ByteArrayDataSource(
                file.path("base64").binaryValue(), file.path("type").asString())));
        attachment.setFileName(file.path("name").asString());
        message.setContent(new MimeMultipart(text, attachment));
    }

    private static void setContent(MimePart message, MessageTemplate.Message filled) throws MessagingException {
        if (filled.text() == null || filled.html() == null) {
            message.setText(
                    requireNonNullElse(filled.text(), filled.html()),
                    UTF_8.name(),
                    filled.html() == null ? "plain" : "html");
            return;
        }
        var text = new MimeBodyPart();
        text.setText(filled.text(), UTF_8.name());
        var html = new MimeBodyPart();
        html.setText(filled.html(), UTF_8.name(), "html");
        message.setContent(new MimeMultipart("alternative", text, html));
    }
}
