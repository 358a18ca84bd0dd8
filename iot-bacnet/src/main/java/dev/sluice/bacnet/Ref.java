package dev.sluice.bacnet;

import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import org.jspecify.annotations.Nullable;

/** One property of one object, or one element of it. */
record Ref(
        ObjectIdentifier object,
        PropertyIdentifier property,
        @Nullable UnsignedInteger index) {

    Ref(ObjectIdentifier object, PropertyIdentifier property) {
        this(object, property, null);
    }

    /** Whether a reply is about this. The wildcard device answers under its real instance. */
    boolean isAnsweredBy(
            ObjectIdentifier replied, PropertyIdentifier repliedProperty, @Nullable UnsignedInteger repliedIndex) {
        boolean sameObject =
                object.getObjectType().intValue() == replied.getObjectType().intValue()
                        && (object.isUninitialized() || object.getInstanceNumber() == replied.getInstanceNumber());
        return sameObject
                && property.intValue() == repliedProperty.intValue()
                && (index == null || repliedIndex == null || index.longValue() == repliedIndex.longValue());
    }
}
