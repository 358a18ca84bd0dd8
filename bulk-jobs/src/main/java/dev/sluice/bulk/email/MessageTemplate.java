package dev.sluice.bulk.email;

import dev.sluice.bulk.template.Placeholder;
import dev.sluice.bulk.template.Templates;
import dev.sluice.bulk.template.TextTemplate;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.problem.Problem;
import jakarta.mail.internet.InternetAddress;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Builds the message for an item. */
public final class MessageTemplate {
    record Message(InternetAddress from, List<InternetAddress> to, String subject, String text) {}

    /** A comma outside quotes and placeholders. */
    private static final Pattern BETWEEN_ADDRESSES = Pattern.compile(",(?![^{]*}})(?=([^\"]*\"[^\"]*\")*[^\"]*$)");

    private static final Pattern LINE = Pattern.compile("[\\P{Cc}\\t]{0,900}");

    private final AddressTemplate from;
    private final List<AddressTemplate> to;
    private final TextTemplate subject;
    private final TextTemplate text;

    /** Throws a {@link Problem} that names the field at fault. */
    public MessageTemplate(String from, String to, String subject, String text, Set<String> secrets) {
        Templates templates = new Templates(secrets);
        this.from = AddressTemplate.parse("from", from, templates);
        this.to = BETWEEN_ADDRESSES
                .splitAsStream(to)
                .map(one -> AddressTemplate.parse("to", one, templates))
                .toList();
        if (this.to.isEmpty()) {
            throw Problem.invalid("to", "needs an address.");
        }
        if (!LINE.matcher(subject).matches()) {
            throw Problem.invalid("subject", "must be one line of up to 900 characters.");
        }
        this.subject = templates.text("subject", subject);
        this.text = templates.text("text", text);
        templates.refuse(Placeholder::isOfBatch, "each item is a message of its own.");
    }

    Message fill(Values values) {
        return new Message(
                from.fill(values),
                to.stream().map(one -> one.fill(values)).toList(),
                oneLine(subject, values),
                text.fill(values));
    }

    static String oneLine(TextTemplate template, Values values) {
        return template.fill(
                values,
                LINE.asMatchPredicate(),
                "goes in a header of the message, so it must be one line of up to 900 characters.");
    }
}
