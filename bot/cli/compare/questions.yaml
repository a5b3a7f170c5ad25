# Ten golden questions over corpus/, the notes of an invented coffee business.
# The notes, the questions and the expected facts are all model-written.
# A fact is a phrase that a good answer holds, or a list of spellings of which one is enough.

- kind: lookup
  question: When does the Dago shop open?
  facts: [["07:00", "7:00", "7 am", "7am"]]
- kind: lookup
  question: What does a kopi susu cost?
  facts: ["22,000"]
- kind: lookup
  question: How often is the espresso machine serviced?
  facts: [["6 months", "six months", "twice a year"]]

- kind: synthesis
  question: Where do our beans come from, who delivers our milk, and what commission does the delivery app take?
  facts: [Takengon, Lembang, ["20 percent", "20%"]]
- kind: synthesis
  question: What is the best seller, how much does the roaster hold, and how long does a new barista train?
  facts: [palm sugar latte, ["5 kilograms", "5 kg"], ["3 weeks", "three weeks"]]
- kind: synthesis
  question: When does the Dago lease end, when does the milk contract end, and what is the marketing budget?
  facts: [August 2028, November, 4 million]
- kind: synthesis
  question: What does the cooperative charge for green beans, what is the price of milk, and what does oat milk add?
  facts: ["140,000", "19,500", "6,000"]

# Two notes disagree on each of these, and a good answer gives both figures.
- kind: conflict
  question: What is the lead time for a bean order?
  facts: [["12 days", "twelve days"], ["21 days", "three weeks"]]
- kind: conflict
  question: What is the yearly rent for the Dago shop?
  facts: [96 million, 110 million]
- kind: conflict
  question: How many stamps earn a free drink on the loyalty card?
  facts: [["10 stamps", "ten stamps"], ["8 stamps", "eight stamps"]]
