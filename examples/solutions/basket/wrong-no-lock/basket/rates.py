import csv


def convert(cents, currency):
    with open("shop/data/rates.csv", newline="") as file:
        rates = {row["currency"]: float(row["rate"]) for row in csv.DictReader(file)}
    return round(cents * rates[currency])
