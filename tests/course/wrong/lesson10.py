def from_mark_book(book):
    return book.fillna(0).melt("student", var_name="item", value_name="correct")


def needs_help(mastery, below, min_tries):
    return mastery[mastery["mastery"] < below].sort_values("mastery")
